import { Failure, type Fault } from '../../system/faults';
import { ancestorsOf, parentOf } from '../../system/paths';
import type { Settings } from '../store/settings';

/** The folder is more than a checkpoint may take, even with its heaviest directories left out. */
export function overLimit(limit: Fault<'over-limit'>['limit'], { listingSeconds, pauseMinutes }: Settings): Failure {
  return new Failure({ kind: 'over-limit', limit, listingSeconds, pauseMinutes });
}

interface Weight {
  files: number;
  bytes: number;
}

/** A directory whose child has this share of its weight is spared, and the child goes alone. */
const DOMINANT_SHARE = 0.8;

/**
 * The directories to leave out so that the remaining new files fit, or undefined if no choice of directories is enough.
 * An established directory holds other work, and is spared as long as most of its weight lies in its children.
 */
export function heaviestDirectories(
  added: { path: string; size: number }[],
  settings: Settings,
  isEstablished: (directory: string) => boolean,
): string[] | undefined {
  const total: Weight = { files: added.length, bytes: added.reduce((sum, file) => sum + file.size, 0) };
  const tooMany = (): boolean => total.files > settings.maxNewFiles;
  const tooLarge = (): boolean => total.bytes > settings.maxNewMB * 1e6;
  if (!tooMany() && !tooLarge()) return [];

  const weights = new Map<string, Weight>([['', total]]);
  const children = new Map<string, Set<string>>();
  for (const { path, size } of added) {
    for (const directory of ancestorsOf(path)) {
      const weight = weights.get(directory) ?? { files: 0, bytes: 0 };
      weights.set(directory, { files: weight.files + 1, bytes: weight.bytes + size });
      if (weight.files === 0)
        children.set(parentOf(directory), (children.get(parentOf(directory)) ?? new Set<string>()).add(directory));
    }
  }
  const excess = (directory: string): number =>
    (tooLarge() ? weights.get(directory)?.bytes : weights.get(directory)?.files) ?? 0;
  const heaviestIn = (directory: string): string | undefined =>
    [...(children.get(directory) ?? [])].reduce<string | undefined>(
      (best, next) => (best === undefined || excess(next) > excess(best) ? next : best),
      undefined,
    );

  const isSpared = (directory: string, heaviest: string): boolean => {
    const below = isEstablished(directory) ? [...(children.get(directory) ?? [])] : [heaviest];
    return below.reduce((sum, child) => sum + excess(child), 0) >= DOMINANT_SHARE * excess(directory);
  };

  let chosen: string[] = [];
  while (tooMany() || tooLarge()) {
    let directory = heaviestIn('');
    if (directory === undefined) return undefined;
    for (let child; (child = heaviestIn(directory)) !== undefined && isSpared(directory, child);) directory = child;
    const { files = 0, bytes = 0 } = weights.get(directory) ?? {};
    for (const above of ['', ...ancestorsOf(directory)].flatMap((ancestor) => weights.get(ancestor) ?? [])) {
      above.files -= files;
      above.bytes -= bytes;
    }
    children.get(parentOf(directory))?.delete(directory);
    const prefix = `${directory}/`;
    chosen = [...chosen.filter((earlier) => !earlier.startsWith(prefix)), directory];
  }
  return chosen;
}
