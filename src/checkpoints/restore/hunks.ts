// Taking back hunks. Where a file is just its later version with some hunks taken back, the result follows from the
// hunks themselves; a merge would have to line the versions up anew, and among repeated lines could do so otherwise.
import { Failure } from '../../system/faults';
import type { Change } from '../compare/comparison';
import { hunksOf } from '../compare/measure';
import { isLink, type Entry } from '../git/entry';
import { joinLines, linesOf, MAX_LINEWISE_BYTES } from '../lines/lines';
import type { Hunk } from '../model/changes';
import type { Session } from '../session/session';

type Versions = [before: string[], after: string[], current: string[]];

const MOST_READINGS = 64;

/** The part of a change that is one hunk, counted from 1. A renamed file stays where it is. */
export async function onlyHunk(session: Session, change: Change, number: number, current?: Entry): Promise<Change> {
  const hunks = await hunksOf(session, change);
  const hunk = hunks[number - 1];
  const { path, before, after, doubt } = change;
  if (!hunk) throw new Failure({ kind: 'no-hunk', path, hunk: number, hunks: hunks.length });
  const sides = await versionsOf(session, before, after, after);
  if (!after || !sides) return change;
  const versions = await versionsOf(session, before, after, current);
  const done = (versions && hunksTakenBack(versions, hunks)) ?? [];
  const without = (chosen: Hunk[]): Entry => {
    const lines = withTakenBack(
      sides,
      hunks.filter((candidate) => chosen.includes(candidate)),
    );
    return { ...after, oid: session.objects.write('blob', joinLines(lines)) };
  };
  return { path, doubt, before: without([...done, hunk]), after: without(done) };
}

/** Whether the file differs from the change's later side only by hunks that have been taken back. */
export async function isPartlyTakenBack(session: Session, change: Change, current: Entry): Promise<boolean> {
  const { before, after } = change;
  if (current.oid === before?.oid || current.oid === after?.oid) return false;
  const versions = await versionsOf(session, before, after, current);
  if (!versions) return false;
  // Most later edits bring a line of their own, which spares asking git for the hunks.
  const known = new Set([...versions[0], ...versions[1]]);
  return (
    versions[2].every((line) => known.has(line)) &&
    hunksTakenBack(versions, await hunksOf(session, change)) !== undefined
  );
}

async function versionsOf({ objects }: Session, ...entries: (Entry | undefined)[]): Promise<Versions | undefined> {
  const oids = entries.flatMap((entry) => (entry && !isLink(entry) ? entry.oid : []));
  if (oids.length < 3) return undefined;
  const contents = await Promise.all(oids.map((oid) => objects.readUpTo(oid, MAX_LINEWISE_BYTES)));
  const [before, after, current] = contents.map((bytes) => bytes && linesOf(bytes));
  return before && after && current && [before, after, current];
}

/** Reads the file as either side of each hunk in turn. Undefined if no reading fits. */
function hunksTakenBack([before, after, current]: Versions, hunks: Hunk[]): Hunk[] | undefined {
  const fits = (lines: string[], at: number): boolean => lines.every((line, i) => current[at + i] === line);
  let readings = new Map<number, Hunk[]>([[0, []]]);
  let end = 0;
  for (const hunk of hunks) {
    const between = after.slice(end, hunk.afterStart);
    end = hunk.afterStart + hunk.afterLines;
    const [kept, restored] = [after.slice(hunk.afterStart, end), earlierLines(before, hunk)];
    const next = new Map<number, Hunk[]>();
    for (const [at, done] of [...readings].filter(([start]) => fits(between, start)).slice(0, MOST_READINGS)) {
      const start = at + between.length;
      if (fits(restored, start) && !next.has(start + restored.length))
        next.set(start + restored.length, [...done, hunk]);
      if (fits(kept, start)) next.set(start + kept.length, done);
    }
    readings = next;
  }
  const rest = after.slice(end);
  return fits(rest, current.length - rest.length) ? readings.get(current.length - rest.length) : undefined;
}

function withTakenBack([before, after]: Versions, hunks: Hunk[]): string[] {
  let end = 0;
  const parts = hunks.flatMap((hunk) => {
    const between = after.slice(end, hunk.afterStart);
    end = hunk.afterStart + hunk.afterLines;
    return [between, earlierLines(before, hunk)];
  });
  return [...parts, after.slice(end)].flat();
}

function earlierLines(before: string[], hunk: Hunk): string[] {
  return before.slice(hunk.beforeStart, hunk.beforeStart + hunk.beforeLines);
}
