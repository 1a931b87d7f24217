import { TurnbackError } from '../errors';
import { ancestorsOf, parentOf } from '../paths';
import type { Settings } from '../store/settings';

/** The folder is more than a checkpoint may take, even with its heaviest folders left out. */
export class OverLimit extends TurnbackError {
  constructor(reason: string) {
    super('paused', reason);
  }
}

interface Weight {
  files: number;
  bytes: number;
}

/** A folder whose child has this share of its weight is spared, and the child goes alone. */
const DOMINANT_SHARE = 0.8;

/**
 * The folders to leave out so that the remaining new files fit, or undefined if no choice of folders is enough.
 * An established folder holds other work, and is spared as long as most of its weight lies in its subfolders.
 */
export function heaviestFolders(
  added: { path: string; size: number }[],
  settings: Settings,
  isEstablished: (folder: string) => boolean,
): string[] | undefined {
  const total: Weight = { files: added.length, bytes: added.reduce((sum, file) => sum + file.size, 0) };
  const tooMany = (): boolean => total.files > settings.maxNewFiles;
  const tooLarge = (): boolean => total.bytes > settings.maxNewMB * 1e6;
  if (!tooMany() && !tooLarge()) return [];

  const weights = new Map<string, Weight>([['', total]]);
  const children = new Map<string, Set<string>>();
  for (const { path, size } of added) {
    for (const folder of ancestorsOf(path)) {
      const weight = weights.get(folder) ?? { files: 0, bytes: 0 };
      weights.set(folder, { files: weight.files + 1, bytes: weight.bytes + size });
      if (weight.files === 0)
        children.set(parentOf(folder), (children.get(parentOf(folder)) ?? new Set<string>()).add(folder));
    }
  }
  const excess = (folder: string): number =>
    (tooLarge() ? weights.get(folder)?.bytes : weights.get(folder)?.files) ?? 0;
  const heaviestIn = (folder: string): string | undefined =>
    [...(children.get(folder) ?? [])].reduce<string | undefined>(
      (best, next) => (best === undefined || excess(next) > excess(best) ? next : best),
      undefined,
    );

  const isSpared = (folder: string, heaviest: string): boolean => {
    const below = isEstablished(folder) ? [...(children.get(folder) ?? [])] : [heaviest];
    return below.reduce((sum, child) => sum + excess(child), 0) >= DOMINANT_SHARE * excess(folder);
  };

  let chosen: string[] = [];
  while (tooMany() || tooLarge()) {
    let folder = heaviestIn('');
    if (folder === undefined) return undefined;
    for (let child; (child = heaviestIn(folder)) !== undefined && isSpared(folder, child);) folder = child;
    const { files = 0, bytes = 0 } = weights.get(folder) ?? {};
    for (const above of ['', ...ancestorsOf(folder)].flatMap((ancestor) => weights.get(ancestor) ?? [])) {
      above.files -= files;
      above.bytes -= bytes;
    }
    children.get(parentOf(folder))?.delete(folder);
    const prefix = `${folder}/`;
    chosen = [...chosen.filter((earlier) => !earlier.startsWith(prefix)), folder];
  }
  return chosen;
}
