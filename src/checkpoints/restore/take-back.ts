// The three ways in which a draft takes back one change.
import type { Change } from '../compare/comparison';
import { attributesOver, mergeEntries } from '../compare/merge';
import { sameEntry, type Entry } from '../git/entry';
import type { ConflictReason } from '../model/plans';
import type { Draft } from './draft';
import { isPartlyTakenBack } from './hunks';

/** Puts the earlier version back, whatever is there. */
export async function putBack(draft: Draft, change: Change, conflict?: ConflictReason): Promise<void> {
  const { path, before, after } = change;
  const target = before && { oid: before.oid, ...attributesOver(await draft.current(path), after, before) };
  await moveBack(draft, change, target, conflict);
}

/** Puts the earlier version back exactly, unless the file has changed again. */
export async function putBackIfUnchanged(draft: Draft, change: Change): Promise<void> {
  const unchanged = sameEntry(await draft.current(change.path), change.after);
  await moveBack(draft, change, change.before, unchanged ? undefined : 'changed-since');
}

/** Takes the change out, and keeps later edits. */
export async function mergeBack(draft: Draft, change: Change): Promise<void> {
  const { path, from, before, after, doubt } = change;
  const current = await draft.current(path);
  const atOldPath = from === undefined ? undefined : await draft.current(from);
  const holds = (entry: Entry | undefined, other: Entry | undefined): boolean => entry?.oid === other?.oid;
  if (atOldPath && !current && holds(atOldPath, before)) return;
  if (atOldPath && !holds(atOldPath, before)) return putBack(draft, change, 'recreated');
  if (!before) return current && putBack(draft, change, holds(current, after) ? doubt : 'created-then-edited');
  if (!after)
    return current && holds(current, before) ? undefined : putBack(draft, change, current ? 'recreated' : doubt);
  if (!current) return putBack(draft, change, 'deleted-since');
  const ancestor = (await isPartlyTakenBack(draft.session, change, current)) ? { ...after, oid: current.oid } : after;
  const merged = await mergeEntries(draft.session.objects, ancestor, current, before);
  return typeof merged === 'string' ? putBack(draft, change, merged) : moveBack(draft, change, merged, doubt);
}

async function moveBack(
  draft: Draft,
  { path, from }: Change,
  target: Entry | undefined,
  conflict?: ConflictReason,
): Promise<void> {
  if (from === undefined) return draft.set(path, target, conflict);
  // The conflict goes on the path that the person will find changed.
  const atOldPath = conflict === 'recreated' || conflict === 'deleted-since';
  await draft.set(from, target, atOldPath ? conflict : undefined, path);
  await draft.set(path, undefined, atOldPath ? undefined : conflict, from);
}
