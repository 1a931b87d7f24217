import { statOf } from '../../system/files';
import { paced } from '../../system/pacer';
import { ancestorsOf, onDisk } from '../../system/paths';
import type { Checkpoint, Difference } from '../session/checkpoint';
import type { Snapshot } from './snapshot';

/** A file's clock may run a tick behind the system's. */
export const CLOCK_SLACK_MS = 10;
export const PERSON_AFTER_MS = 60_000;

/** For a checkpoint that was finished after its turn began: what has changed since then is unknown. */
export async function withoutChangesSince(
  folder: string,
  { checkpoint, directories }: Snapshot,
  beganAt: number,
): Promise<Checkpoint> {
  const isLate = (path: string): boolean => (changedAt(folder, path) ?? Infinity) > beganAt - CLOCK_SLACK_MS;
  const [late, unsure]: [string[], string[]] = [[], []];
  await paced(await checkpoint.all(), ({ path }) => {
    if (isLate(path)) late.push(path);
  });
  await paced(directories?.() ?? [], (path) => {
    if (isLate(path)) unsure.push(path);
  });
  return checkpoint.edit({
    files: late.map((path) => [path, undefined]),
    leftOut: late.map((path) => [path, true]),
    info: { problems: [...checkpoint.info.problems, ...late.map((path): [string, 'late'] => [path, 'late'])], unsure },
  });
}

/** For a turn that sent no end event: the files that changed too long after its last sign of life to be surely its own. */
export function changedWellAfter(folder: string, differences: Difference[], lastEventAt: number): string[] {
  // A deleted file leaves its time only on the nearest folder that is still there.
  const timeOf = (path: string): number =>
    [path, ...ancestorsOf(path).reverse(), ''].reduce<number | undefined>(
      (time, next) => time ?? changedAt(folder, next),
      undefined,
    ) ?? Infinity;
  return differences.map(({ path }) => path).filter((path) => timeOf(path) > lastEventAt + PERSON_AFTER_MS);
}

function changedAt(folder: string, path: string): number | undefined {
  try {
    const stats = statOf(onDisk(folder, path));
    return stats && Math.max(Number(stats.ctimeMs), Number(stats.mtimeMs));
  } catch {
    return undefined;
  }
}
