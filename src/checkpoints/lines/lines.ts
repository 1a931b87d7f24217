// Splits bytes into lines. A line is a string with one character for each byte, and includes its line end, so no
// encoding or line end is ever converted.
import { asUtf8, encodingOf } from '../../system/text';

/** A larger file is always treated as a whole. */
export const MAX_LINEWISE_BYTES = 8 << 20;
/** How far git looks for a zero byte. */
export const BINARY_TEST_BYTES = 8000;

const UTF16_LINE_ENDS = { 'utf-16le': '\n\0', 'utf-16be': '\0\n' };

/** Git's test, which also takes UTF-16 for binary. */
export function looksBinary(bytes: Buffer): boolean {
  return bytes.subarray(0, BINARY_TEST_BYTES).includes(0);
}

/** Undefined for binary content. */
export function linesOf(bytes: Buffer): string[] | undefined {
  const lineEnd = lineEndOf(bytes);
  return lineEnd === undefined ? undefined : splitAfter(bytes.toString('latin1'), lineEnd);
}

export function joinLines(lines: string[]): Buffer {
  return Buffer.from(lines.join(''), 'latin1');
}

/** Whether git, which splits only at LF, finds the same lines. Only then can it apply their hunks. */
export function hasGitLines(bytes: Buffer): boolean {
  const lineEnd = lineEndOf(bytes);
  return lineEnd === '\n' || (lineEnd === '\r' && bytes.indexOf('\r') === bytes.length - 1);
}

/** The lines of `bytes` converted for a terminal: UTF-16 to UTF-8, and a CR line end to LF. */
export function readableLines(bytes: Buffer, lines: string[]): string[] {
  if (encodingOf(bytes) !== 'utf-8') return splitAfter(asUtf8(bytes).toString('latin1'), '\n');
  return hasGitLines(bytes) ? lines : lines.map((line) => line.replace('\r', '\n'));
}

/** CR ends a line only in a file with no LF. */
export function lineEndOf(bytes: Buffer): string | undefined {
  const encoding = encodingOf(bytes);
  if (encoding !== 'utf-8') return UTF16_LINE_ENDS[encoding];
  if (looksBinary(bytes)) return undefined;
  return bytes.includes(0x0a) || !bytes.includes(0x0d) ? '\n' : '\r';
}

function splitAfter(text: string, lineEnd: string): string[] {
  const lines = [];
  let start = 0;
  for (let at = text.indexOf(lineEnd); at !== -1; at = text.indexOf(lineEnd, at + 1)) {
    // In UTF-16, a match at an odd offset is the halves of two other characters.
    if (at % lineEnd.length === 0) lines.push(text.slice(start, (start = at + lineEnd.length)));
  }
  if (start < text.length) lines.push(text.slice(start));
  return lines;
}
