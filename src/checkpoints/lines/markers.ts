// A merge that keeps both sides of each conflict, between git's conflict markers.
import { encodeText, encodingOf } from '../../system/text';
import type { MarkerLabels } from '../model/plans';
import { joinLines, lineEndOf, linesOf } from './lines';
import { mergeStretches } from './merge';

export interface MarkedMerge {
  bytes: Buffer;
  /** Where each conflict starts, counted from 1. */
  markedLines: number[];
}

/**
 * Undefined if nothing conflicts, or if the file cannot take markers: it is binary or too large, its sides are written
 * in different ways, or it still has the markers of an earlier merge, which these could end up inside.
 */
export function mergeWithMarkers(
  ancestor: Buffer,
  ours: Buffer,
  theirs: Buffer,
  labels: MarkerLabels,
): MarkedMerge | undefined {
  const stretches = mergeStretches(ancestor, ours, theirs);
  const format = sharedFormat([ours, theirs, ancestor]);
  if (typeof stretches === 'string' || !format) return undefined;
  const { encode, byteOrderMark, lineEnd, newLine } = format;
  // Markers that the ancestor has too are part of the file, as in a manual or a test.
  const openings = (side: Buffer): number =>
    (linesOf(side) ?? []).filter((line) => line.replace(byteOrderMark, '').startsWith(encode('<<<<<<< '))).length;
  if (openings(ours) > openings(ancestor)) return undefined;

  const lines: string[] = [];
  const markedLines: number[] = [];
  const write = (more: string[]): void => more.forEach((line) => lines.push(line));
  // A byte-order mark belongs to the first line, and must not move below a marker with it.
  const withoutMark = (side: string[]): string[] =>
    lines.length === 0 && side[0]?.startsWith(byteOrderMark)
      ? [side[0].slice(byteOrderMark.length), ...side.slice(1)].filter((line) => line !== '')
      : side;
  for (const stretch of stretches) {
    if ('lines' in stretch) {
      write(withoutMark(stretch.lines));
      continue;
    }
    const { above, mine, other, below } = narrowed(withoutMark(stretch.ours), withoutMark(stretch.theirs));
    write(above);
    markedLines.push(lines.length + 1);
    const block = [
      encode(`<<<<<<< ${labels.ours}`),
      ...mine,
      encode('======='),
      ...other,
      encode(`>>>>>>> ${labels.theirs}`),
    ];
    write(block.map((line) => (line.endsWith(lineEnd) ? line : line + newLine)));
    write(below);
  }
  const start = format.startsWithMark ? byteOrderMark : '';
  return markedLines.length > 0 ? { bytes: joinLines([start, ...lines]), markedLines } : undefined;
}

/** How a file is written. Like lines, the strings have one character for each byte. */
interface Format {
  encode: (text: string) => string;
  byteOrderMark: string;
  startsWithMark: boolean;
  /** What lines are split at. */
  lineEnd: string;
  /** What a new line gets, which may be CRLF. */
  newLine: string;
}

/** Undefined if the sides differ in encoding, or in what ends a line. In the rest, the first side that shows it wins. */
function sharedFormat(all: Buffer[]): Format | undefined {
  const holds = (side: Buffer | undefined, text = ''): boolean => side?.includes(text, 0, 'latin1') ?? false;
  const sides = all.filter((side) => side.length > 0);
  const withLineEnds = sides.filter((side) => holds(side, lineEndOf(side)));
  const [encoding = 'utf-8', otherEncoding] = new Set(sides.map(encodingOf));
  const encode = (text: string): string => encodeText(text, encoding).toString('latin1');
  const [lineEnd = encode('\n'), otherLineEnd] = new Set(withLineEnds.map(lineEndOf));
  if (otherEncoding ?? otherLineEnd) return undefined;
  const [byteOrderMark, crlf] = [encode('\ufeff'), encode('\r\n')];
  return {
    encode,
    byteOrderMark,
    startsWithMark: sides[0]?.indexOf(byteOrderMark, 0, 'latin1') === 0,
    lineEnd,
    newLine: holds(withLineEnds[0], crlf) ? crlf : lineEnd,
  };
}

/** Takes the lines that both sides start and end with out of a conflict. */
function narrowed(ours: string[], theirs: string[]): Record<'above' | 'mine' | 'other' | 'below', string[]> {
  const shorter = Math.min(ours.length, theirs.length);
  let [head, tail] = [0, 0];
  while (head < shorter && ours[head] === theirs[head]) head++;
  while (head + tail < shorter && ours.at(-1 - tail) === theirs.at(-1 - tail)) tail++;
  return {
    above: ours.slice(0, head),
    mine: ours.slice(head, ours.length - tail),
    other: theirs.slice(head, theirs.length - tail),
    below: ours.slice(ours.length - tail),
  };
}
