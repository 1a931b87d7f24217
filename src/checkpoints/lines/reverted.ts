// Taking hunks back, and finding those that were. Where a file differs from the later side only by whole hunks, the
// hunks themselves are used: a merge compares the versions again, and could align repeated lines differently.
import type { Hunk } from '../model/changes';
import type { LineDiff } from './hunks';
import { linesOf } from './lines';
import { alreadyMergedIn } from './merge';

/** The hunks taken back so far, as a linked list from the last. */
interface Reading {
  hunk?: Hunk;
  earlier?: Reading;
}

/** Bounds the work in a file of repeated lines, where many readings fit. */
const MOST_READINGS = 64;

/** The hunks whose revert would leave `current` as it is. `merges` says whether that revert keeps later edits. */
export function revertedHunks(diff: LineDiff, current: Buffer, { merges }: { merges: boolean }): Hunk[] {
  const lines = linesOf(current);
  if (!lines) return [];
  const taken = hunksTakenBack(diff, lines);
  if (taken || !merges) return taken ?? [];
  const isMerged = alreadyMergedIn(diff.after, lines);
  return diff.hunks.filter((hunk) =>
    isMerged({
      start: hunk.afterStart,
      end: hunk.afterStart + hunk.afterLines,
      lines: earlierLines(diff.before, hunk),
    }),
  );
}

/**
 * The hunks that were taken back, if `current` is exactly the later side with some hunks taken back. It tries both
 * sides of each hunk, and keeps one reading for each position in `current` that it can reach.
 */
export function hunksTakenBack({ before, after, hunks }: LineDiff, current: string[]): Hunk[] | undefined {
  const fits = (lines: string[], at: number): boolean => lines.every((line, i) => current[at + i] === line);
  let readings = new Map<number, Reading>([[0, {}]]);
  let end = 0;
  for (const hunk of hunks) {
    const between = after.slice(end, hunk.afterStart);
    end = hunk.afterStart + hunk.afterLines;
    const [kept, restored] = [after.slice(hunk.afterStart, end), earlierLines(before, hunk)];
    const next = new Map<number, Reading>();
    for (const [at, done] of [...readings].filter(([start]) => fits(between, start)).slice(0, MOST_READINGS)) {
      const start = at + between.length;
      if (fits(restored, start) && !next.has(start + restored.length))
        next.set(start + restored.length, { hunk, earlier: done });
      if (fits(kept, start)) next.set(start + kept.length, done);
    }
    readings = next;
  }
  const rest = after.slice(end);
  const whole = fits(rest, current.length - rest.length) ? readings.get(current.length - rest.length) : undefined;
  if (!whole) return undefined;
  const taken = [];
  for (let step: Reading | undefined = whole; step?.hunk; step = step.earlier) taken.push(step.hunk);
  return taken.reverse();
}

/** The later side without these hunks, which must be in order. */
export function withTakenBack({ before, after }: LineDiff, hunks: Hunk[]): string[] {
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
