// Narrows a change to some of its hunks, and recognises a file in which some hunks were already taken back.
import { Failure } from '../../system/faults';
import { paced } from '../../system/pacer';
import type { Change } from '../compare/comparison';
import { contentsOf } from '../compare/contents';
import { changedMeanwhile } from '../disk/apply-edits';
import { isLink, type Entry } from '../git/entry';
import { findHunk, hunkKey } from '../lines/hunk-key';
import { diffBytes, type LineDiff } from '../lines/hunks';
import { joinLines, linesOf, MAX_LINEWISE_BYTES } from '../lines/lines';
import { hunksTakenBack, withTakenBack } from '../lines/reverted';
import type { Hunk } from '../model/changes';
import type { ShownFile } from '../model/review';
import type { Session } from '../session/session';
import type { FollowedChange } from './follow-moves';

/** A change, and which of its hunks are meant, counted from 1. None means all of it. */
export interface Part {
  change: FollowedChange;
  hunks: number[];
}

/** Refuses if any of it has changed since it was shown. */
export async function partsAsShown(session: Session, changes: FollowedChange[], files: ShownFile[]): Promise<Part[]> {
  const byPath = new Map(changes.map((change) => [change.movedFrom ?? change.path, change]));
  const [parts, stale]: [Part[], string[]] = [[], []];
  await paced(files, async ({ path, afterId, hunks: wanted }) => {
    const change = byPath.get(path);
    const diff = change && wanted && (await diffOf(session, change));
    const keys = diff?.hunks.map((hunk) => hunkKey(diff, hunk)) ?? [];
    const hunks = wanted?.map((key) => (findHunk(keys, key) ?? -1) + 1) ?? [];
    if (change && (wanted ? !hunks.includes(0) : afterId === change.after?.oid)) parts.push({ change, hunks });
    else stale.push(path);
  });
  if (stale.length > 0) throw changedMeanwhile(stale);
  return parts;
}

/** The part of a change that is these hunks, counted from 1. A renamed file stays where it is. */
export async function onlyHunks(
  session: Session,
  change: FollowedChange,
  numbers: number[],
  current?: Entry,
): Promise<FollowedChange> {
  const { path, before, after, doubtedHunks = numbers, movedFrom } = change;
  const doubt = numbers.some((number) => doubtedHunks.includes(number)) ? change.doubt : undefined;
  const diff = await diffWithHunks(session, change, numbers);
  if (!isFile(before) || !isFile(after)) return change;
  const lines = await linesIn(session, current);
  const done = new Set(lines && hunksTakenBack(diff, lines));
  const without = (hunks: Hunk[]): Entry => ({
    ...after,
    oid: session.objects.write('blob', joinLines(withTakenBack(diff, hunks))),
  });
  const withThese = diff.hunks.filter((hunk, i) => numbers.includes(i + 1) || done.has(hunk));
  return { path, doubt, movedFrom, before: without(withThese), after: without([...done]) };
}

/** Refuses unless the change has each of these hunks. */
export async function diffWithHunks(session: Session, change: Change, numbers: number[]): Promise<LineDiff> {
  const diff = await diffOf(session, change);
  const unknown = numbers.find((number) => !diff?.hunks[number - 1]);
  if (diff && unknown === undefined) return diff;
  throw new Failure({ kind: 'no-hunk', path: change.path, hunk: unknown ?? 1, hunks: diff?.hunks.length ?? 0 });
}

/** Whether the file differs from the change's later side only by hunks that have been taken back. */
export async function isPartlyTakenBack(session: Session, change: Change, current: Entry): Promise<boolean> {
  const { before, after } = change;
  if (!isFile(before) || !isFile(after) || current.oid === before.oid || current.oid === after.oid) return false;
  const [diff, lines] = await Promise.all([diffOf(session, change), linesIn(session, current)]);
  return diff !== undefined && lines !== undefined && hunksTakenBack(diff, lines) !== undefined;
}

/** Undefined for a binary file, and for one that is treated as a whole. */
export async function diffOf(session: Session, change: Change): Promise<LineDiff | undefined> {
  const contents = await contentsOf(session, change);
  const diff = contents && diffBytes(contents.before, contents.after);
  return typeof diff === 'object' ? diff : undefined;
}

async function linesIn({ objects }: Session, entry: Entry | undefined): Promise<string[] | undefined> {
  const bytes = isFile(entry) ? await objects.readUpTo(entry.oid, MAX_LINEWISE_BYTES) : undefined;
  return bytes && linesOf(bytes);
}

function isFile(entry: Entry | undefined): entry is Entry {
  return entry !== undefined && !isLink(entry);
}
