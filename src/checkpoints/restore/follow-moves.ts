// Finds the files of a span that were moved after it, so that a revert reaches them where they are now.
import { isFault } from '../../system/faults';
import { paced } from '../../system/pacer';
import { selectChanges, type Change, type Comparison } from '../compare/comparison';
import { pairRenames } from '../compare/git-diff';
import { DamagedObject, EMPTY_BLOB } from '../git/object-format';
import type { History } from '../journal/history';
import type { CheckpointId } from '../model/history';
import { Checkpoint } from '../session/checkpoint';
import type { Session } from '../session/session';
import type { Draft } from './draft';

export interface FollowedChange extends Change {
  /** The file's path when the span ended. `path` is then where it is now. */
  movedFrom?: string;
}

/** The changes at these paths. A file that has moved can be named by its path then, or by its path now. */
export async function selectFollowed(
  draft: Draft,
  history: History,
  comparison: Comparison,
  changes: Change[],
  paths: string[],
): Promise<FollowedChange[]> {
  try {
    return await followMoves(draft, history, comparison, selectChanges(comparison, changes, paths));
  } catch (error) {
    if (!isFault(error, 'no-change')) throw error;
    return selectChanges(comparison, await followMoves(draft, history, comparison, changes), paths);
  }
}

/** The folder is scanned only if a file is missing. */
export async function followMoves(
  draft: Draft,
  history: History,
  { range: { to }, changes: all }: Comparison,
  changes: Change[],
): Promise<FollowedChange[]> {
  const isMissing = ({ path, from = path, after }: Change): boolean =>
    // Any other empty file would pass for a moved empty one.
    after !== undefined && after.oid !== EMPTY_BLOB && draft.lacks(path) && draft.lacks(from);
  const missing = new Set(changes.filter(isMissing));
  if (to.kind !== 'recorded' || missing.size === 0) return changes;
  try {
    const places = await placesNow(draft, to.checkpoint);
    const taken = new Set(all.map(({ path }) => path));
    const followed = new Map<Change, FollowedChange>();
    await paced(missing, async (change) => {
      const path = places.get(change.path);
      if (path === undefined || taken.has(path)) return;
      if (!change.before && (await isCopy(draft.session, history, to.at, [change.path, path]))) return;
      followed.set(change, { ...change, path, movedFrom: change.path });
    });
    return changes.map((change) => followed.get(change) ?? change);
  } catch (error) {
    // The files then count as deleted, which is a conflict that the person can settle.
    if (error instanceof DamagedObject) return changes;
    throw error;
  }
}

/** The new path of each file that has moved between a checkpoint and the draft. */
async function placesNow(draft: Draft, checkpoint: CheckpointId): Promise<Map<string, string>> {
  const earlier = await Checkpoint.load(draft.session, checkpoint);
  const { changed } = await earlier.compare(await draft.checkpoint());
  const paired = await pairRenames(draft.session, changed);
  return new Map(paired.flatMap(({ from, path }) => (from === undefined ? [] : [[from, path]])));
}

/** Whether both files were there when a later operation began, as when a person keeps a copy of what they revert. */
async function isCopy(session: Session, history: History, since: number, paths: [string, string]): Promise<boolean> {
  for (const operation of history.operations.filter(({ at }) => at >= since)) {
    const before = await Checkpoint.load(session, operation.before);
    if ((await before.entry(paths[0])) && (await before.entry(paths[1]))) return true;
  }
  return false;
}
