// The three ways in which a draft takes back one change.
import type { Change } from '../compare/comparison';
import { joinLines, linesOf } from '../compare/lines';
import { hunksOf } from '../compare/measure';
import { attributesOver, mergeEntries } from '../compare/merge';
import { TurnbackError } from '../errors';
import type { ConflictReason } from '../model';
import { count } from '../phrases';
import { isLink, sameEntry, type Entry } from '../record/entry';
import type { Session } from '../store/session';
import type { Draft } from './draft';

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
  const merged = await mergeEntries(draft.session.objects, after, current, before);
  return typeof merged === 'string' ? putBack(draft, change, merged) : moveBack(draft, change, merged, doubt);
}

/** The part of a change that is one hunk, counted from 1. A renamed file stays where it is. */
export async function hunkOf(session: Session, change: Change, number: number): Promise<Change> {
  const hunks = await hunksOf(session, change);
  const hunk = hunks[number - 1];
  const { path, before, after, doubt } = change;
  if (!hunk) {
    const has =
      hunks.length === 0
        ? 'has no hunks; revert the whole file'
        : `has ${count(hunks.length, 'hunk')}, so there is no hunk ${number}`;
    throw new TurnbackError('not-found', `${path} ${has}.`, [path]);
  }
  if (!before || !after || isLink(before) || isLink(after)) return change;
  const [old = [], now = []] = [
    linesOf(await session.objects.read(before.oid)),
    linesOf(await session.objects.read(after.oid)),
  ];
  const restored = old.slice(hunk.beforeStart, hunk.beforeStart + hunk.beforeLines);
  const lines = [now.slice(0, hunk.afterStart), restored, now.slice(hunk.afterStart + hunk.afterLines)].flat();
  return { path, after, doubt, before: { ...after, oid: session.objects.write('blob', joinLines(lines)) } };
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
