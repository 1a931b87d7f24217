import type { Hunk } from '../model/changes';
import { compareLines } from './hunks';
import { linesOf, readableLines } from './lines';

// Follows lines from one version of a file to another.

/** A version's lines as an editor shows them, so that a change of encoding or line ends changes none. Undefined if it is binary. */
export function plainLines(bytes: Buffer): string[] | undefined {
  const lines = linesOf(bytes);
  if (!lines) return undefined;
  const plain = readableLines(bytes, lines).map((line) => line.replace(/\r?\n$/, ''));
  if (plain[0]) plain[0] = plain[0].replace(/^\xef\xbb\xbf/, '');
  return plain;
}

/** For each later line, its index among the earlier ones, or undefined if it is new. */
export function originsOf(before: string[], after: string[]): (number | undefined)[] {
  const origins: (number | undefined)[] = [];
  let old = 0;
  for (const hunk of hunksBetween(before, after)) {
    while (old < hunk.beforeStart) origins.push(old++);
    old += hunk.beforeLines;
    for (let i = 0; i < hunk.afterLines; i++) origins.push(undefined);
  }
  while (old < before.length) origins.push(old++);
  return origins;
}

/** Lines from `first` to `last`, both counted from 1. */
export interface LineRange {
  first: number;
  last: number;
}

/** Where a range is now. Where its lines were replaced or deleted, that is where the change stands. */
export function followRange(
  before: string[],
  after: string[],
  { first, last }: LineRange,
): LineRange & { isChanged: boolean } {
  let [start, end, isChanged] = [first - 1, last, false];
  for (const { beforeStart, beforeLines, afterStart, afterLines } of hunksBetween(before, after)) {
    const [beforeEnd, afterEnd] = [beforeStart + beforeLines, afterStart + afterLines];
    if (beforeStart >= last) break;
    if (beforeEnd <= first - 1) start = first - 1 + afterEnd - beforeEnd;
    else if (beforeStart <= first - 1)
      start = afterStart + Math.min(first - 1 - beforeStart, Math.max(0, afterLines - 1));
    end = beforeEnd <= last ? last + afterEnd - beforeEnd : Math.min(afterEnd, afterStart + last - beforeStart);
    isChanged ||= beforeEnd > first - 1;
  }
  const line = Math.max(1, Math.min(start + 1, after.length));
  return { first: line, last: Math.max(line, Math.min(end, after.length)), isChanged };
}

function hunksBetween(before: string[], after: string[]): Hunk[] {
  return (
    compareLines(before, after) ?? [
      { beforeStart: 0, beforeLines: before.length, afterStart: 0, afterLines: after.length },
    ]
  );
}
