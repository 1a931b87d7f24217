// Comparing by line, on bytes, so that no encoding or line end is ever converted.
import { diffArrays } from 'diff';
import type { Hunk } from '../model/changes';

/** A larger file is always treated as a whole. */
export const MAX_LINEWISE_BYTES = 8 << 20;
/** And so is one in which more lines than this moved or repeat. Comparing costs the square of it. */
const MAX_REARRANGED_LINES = 3000;

/** Git's test, which also takes UTF-16 for binary. */
export function looksBinary(bytes: Buffer): boolean {
  return bytes.subarray(0, 8000).includes(0);
}

/** One character per byte, each line with its end. Undefined for binary content. */
export function linesOf(bytes: Buffer): string[] | undefined {
  const text = bytes.toString('latin1');
  if (text.startsWith('\xff\xfe')) return splitAfter(text, '\n\0');
  if (text.startsWith('\xfe\xff')) return splitAfter(text, '\0\n');
  if (looksBinary(bytes)) return undefined;
  return splitAfter(text, text.includes('\n') || !text.includes('\r') ? '\n' : '\r');
}

export function joinLines(lines: string[]): Buffer {
  return Buffer.from(lines.join(''), 'latin1');
}

/** Undefined when the lines are too rearranged. */
export function compareLines(before: string[], after: string[]): Hunk[] | undefined {
  // A line that the other side lacks can match nothing, and leaving it out keeps a large rewrite cheap.
  const shared = (lines: string[], other: string[]): number[] => {
    const present = new Set(other);
    return lines.flatMap((line, i) => (present.has(line) ? i : []));
  };
  const [old, now] = [shared(before, after), shared(after, before)];
  const comparator = (a: number, b: number): boolean => before[a] === after[b];
  const runs = diffArrays(old, now, { comparator, maxEditLength: MAX_REARRANGED_LINES });
  if (!runs) return undefined;

  const hunks: Hunk[] = [];
  let [beforeStart, afterStart] = [0, 0];
  const matched = (a: number, b: number): void => {
    if (a > beforeStart || b > afterStart)
      hunks.push({ beforeStart, beforeLines: a - beforeStart, afterStart, afterLines: b - afterStart });
    [beforeStart, afterStart] = [a + 1, b + 1];
  };
  let [i, j] = [0, 0];
  for (const { added, removed, count } of runs) {
    if (added) j += count;
    else if (removed) i += count;
    else for (let n = 0; n < count; n++) matched(old[i++] ?? 0, now[j++] ?? 0);
  }
  matched(before.length, after.length);
  return hunks;
}

/** Cuts after each line end that starts on a whole character. */
function splitAfter(text: string, lineEnd: string): string[] {
  const lines = [];
  let start = 0;
  for (let at = text.indexOf(lineEnd); at !== -1; at = text.indexOf(lineEnd, at + 1)) {
    if (at % lineEnd.length === 0) lines.push(text.slice(start, (start = at + lineEnd.length)));
  }
  return start < text.length ? [...lines, text.slice(start)] : lines;
}
