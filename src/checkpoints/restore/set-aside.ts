// Brings back, by name, the copies of ignored files that a turn set aside.
import { Failure } from '../../system/faults';
import { ancestorsOf, isAtOrUnder } from '../../system/paths';
import type { Change } from '../compare/comparison';
import type { Turn } from '../model/history';
import { lostPaths, type InventoryItem } from '../model/ignored';
import type { ConflictReason } from '../model/plans';
import { sideFilesOf } from '../model/special-files';
import { checksumAt, statIn } from '../record/survey';
import { Checkpoint } from '../session/checkpoint';
import type { Draft } from './draft';

/** Drafts each of the paths that has a copy, as the first of these turns found it. It returns the other paths. */
export async function bringBackCopies(
  draft: Draft,
  turns: Turn[],
  paths: string[],
  changes: Change[],
): Promise<string[]> {
  const listed = new Set(
    changes.flatMap(({ path, from = path }) => [path, from].flatMap((end) => [end, ...ancestorsOf(end)])),
  );
  const [copied, lost] = [new Set<string>(), new Set<string>()];
  // The oldest copy is drafted last, and so wins.
  for (const turn of [...turns].reverse()) {
    const places = turn.ignoredLosses ? lostPaths(turn.ignoredLosses) : [];
    const wanted = paths.filter((named) => !listed.has(named) || places.some((place) => isAtOrUnder(named, place)));
    if (!turn.inventory || wanted.length === 0) continue;
    const copies = await Checkpoint.load(draft.session, turn.inventory);
    const items = copies.info.inventory ?? [];
    const known = new Set(items.map(({ path }) => path));
    // Naming a recorded directory does not name the ignored files in it.
    for (const named of wanted.filter((path) => known.has(path))) {
      for (const item of items.filter(({ path, kind }) => kind !== 'side-file' && isAtOrUnder(path, named))) {
        const isLost = places.some((place) => isAtOrUnder(item.path, place));
        if (isLost) lost.add(named);
        if ((isLost || item.path === named) && (await bringBack(draft, turn, copies, item))) copied.add(named);
      }
    }
  }
  const others = paths.filter((path) => !copied.has(path));
  const gone = others.filter((path) => lost.has(path) && !listed.has(path));
  if (gone.length > 0) throw new Failure({ kind: 'no-copy', paths: gone });
  return others;
}

/** False if there is no copy. */
async function bringBack(
  draft: Draft,
  turn: Turn,
  copies: Checkpoint,
  { path, kind }: InventoryItem,
): Promise<boolean> {
  const copy = await copies.entry(path);
  if (!copy) return false;
  const current = await draft.current(path);
  const isSettled = !current || current.oid === copy.oid || draft.changes(path);
  await draft.set(path, copy, isSettled ? undefined : conflictAt(draft, path, turn));
  // Another version's log would corrupt a database.
  for (const side of kind === 'live-file' ? sideFilesOf(path) : []) {
    await draft.set(side, await copies.entry(side));
    await draft.set(path, copy, undefined, side);
  }
  return true;
}

/** Unless the file on disk is as the turn left it. */
function conflictAt({ session: { store } }: Draft, path: string, turn: Turn): ConflictReason | undefined {
  const { deleted = [], overwritten = [] } = turn.ignoredLosses ?? {};
  if (deleted.some((place) => isAtOrUnder(path, place))) return 'recreated';
  const [, left] = overwritten.find(([other]) => other === path) ?? [];
  const isAsLeft =
    left === undefined
      ? Number(statIn(store, path)?.mtimeMs) <= (turn.endedAt ?? Infinity)
      : checksumAt(store, path) === left;
  return isAsLeft ? undefined : 'edits-overlap';
}
