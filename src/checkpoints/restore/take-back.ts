// The three ways in which a draft takes back one change.
import type { Change } from '../compare/comparison';
import { attributesOver, markOverlaps, mergeEntries } from '../compare/merge';
import { sameEntry, type Entry } from '../git/entry';
import { countLines } from '../lines/hunks';
import type { ConflictReason, MarkerLabels } from '../model/plans';
import type { Draft } from './draft';
import type { FollowedChange } from './follow-moves';
import { diffOf, isPartlyTakenBack } from './hunks';

/** Puts the earlier version back, whatever is there. */
export async function putBack(draft: Draft, change: Change, conflict?: ConflictReason): Promise<void> {
  const { path, before, after } = change;
  const target = before && { oid: before.oid, ...attributesOver(await draft.current(path), after, before) };
  if (conflict) await countDiscarded(draft, change);
  await moveBack(draft, change, target, conflict);
}

/** Puts the earlier version back exactly, unless the file has changed again. */
export async function putBackIfUnchanged(draft: Draft, change: Change): Promise<void> {
  const unchanged = sameEntry(await draft.current(change.path), change.after);
  if (!unchanged) await countDiscarded(draft, change);
  await moveBack(draft, change, change.before, unchanged ? undefined : 'changed-since');
}

/**
 * Takes the change out, and keeps later edits. With labels for `markers`, both sides of an overlap are written. With
 * `possible`, a conflict says whether markers would settle it.
 */
export async function mergeBack(
  draft: Draft,
  change: FollowedChange,
  markers?: MarkerLabels | 'possible',
): Promise<void> {
  const { path, from, before, after, movedFrom } = change;
  const doubt = change.doubt ?? (from !== undefined && movedFrom !== undefined ? 'moved-again' : undefined);
  if (movedFrom !== undefined) await draft.describe(path, { movedFrom });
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
  if (typeof merged !== 'string') return moveBack(draft, change, merged, doubt);
  const labels = markers === 'possible' ? undefined : markers;
  const marked =
    markers &&
    merged === 'edits-overlap' &&
    (await markOverlaps(draft.session.objects, [ancestor, current, before], labels));
  if (marked && labels) {
    await draft.describe(from ?? path, { markedLines: marked.markedLines });
    return moveBack(draft, change, marked.write(), doubt);
  }
  if (marked) await draft.describe(path, { canMark: true });
  return putBack(draft, change, merged);
}

/** Notes the later edits that overwriting the file would discard. */
async function countDiscarded(draft: Draft, { path, from, after }: Change): Promise<void> {
  // What the change had left, at each path that is written.
  const left = new Map([[path, after]]);
  if (from !== undefined) left.set(from, undefined);
  for (const [written, before] of left) {
    const current = await draft.current(written);
    const diff =
      current && current.oid !== before?.oid && (await diffOf(draft.session, { path, before, after: current }));
    if (diff) await draft.describe(written, { discards: countLines(diff.hunks) });
  }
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
