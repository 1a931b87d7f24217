// Hunks in the unified diff format. Like the lines, the text has one character for each byte.
import type { Hunk } from '../model/changes';
import type { LineDiff } from './hunks';

const HEADING = /^[A-Za-z_$]/;
const HEADING_BYTES = 80;
const CUT_CHARACTER = /([\xc0-\xff]|[\xe0-\xff][\x80-\xbf]|[\xf0-\xff][\x80-\xbf]{2})$/;

/** With a `context` of 0, each hunk is printed by itself, so the n-th `@@` is hunk n. */
export function unifiedHunks({ before, after, hunks }: LineDiff, context: number): string {
  let text = '';
  let heading = '';
  let searched = 0;
  for (const { first, last, members } of sectionsOf(hunks, context)) {
    const above = Math.min(context, first.beforeStart);
    const below = Math.min(context, before.length - beforeEnd(last));
    const [start, end] = [first.beforeStart - above, beforeEnd(last) + below];
    heading = headingIn(before, searched, start) ?? heading;
    searched = start;
    const afterRange = rangeText(first.afterStart - above, last.afterStart + last.afterLines + below);
    text += `@@ -${rangeText(start, end)} +${afterRange} @@${heading}\n`;
    let at = start;
    for (const hunk of members) {
      text += marked(' ', before, at, hunk.beforeStart);
      text += marked('-', before, hunk.beforeStart, (at = beforeEnd(hunk)));
      text += marked('+', after, hunk.afterStart, hunk.afterStart + hunk.afterLines);
    }
    text += marked(' ', before, at, end);
  }
  return text;
}

/** One hunk, with context that stops short of its neighbours. */
export function loneHunk({ before, after, hunks }: LineDiff, index: number, context: number): string {
  const [earlier, hunk, later] = [hunks[index - 1], hunks[index], hunks[index + 1]];
  if (!hunk) return '';
  const above = Math.min(context, hunk.beforeStart - (earlier ? beforeEnd(earlier) : 0));
  const below = Math.min(context, (later?.beforeStart ?? before.length) - beforeEnd(hunk));
  const [start, end, afterEnd] = [hunk.beforeStart - above, beforeEnd(hunk), hunk.afterStart + hunk.afterLines];
  return [
    `@@ -${rangeText(start, end + below)} +${rangeText(hunk.afterStart - above, afterEnd + below)} @@\n`,
    marked(' ', before, start, hunk.beforeStart),
    marked('-', before, hunk.beforeStart, end),
    marked('+', after, hunk.afterStart, afterEnd),
    marked(' ', before, end, end + below),
  ].join('');
}

/** Hunks whose context touches, which share one `@@` line. */
interface Section {
  first: Hunk;
  last: Hunk;
  members: Hunk[];
}

function sectionsOf(hunks: Hunk[], context: number): Section[] {
  const sections: Section[] = [];
  for (const hunk of hunks) {
    const open = sections.at(-1);
    if (open && hunk.beforeStart - beforeEnd(open.last) <= 2 * context) open.members.push((open.last = hunk));
    else sections.push({ first: hunk, last: hunk, members: [hunk] });
  }
  return sections;
}

function beforeEnd(hunk: Hunk): number {
  return hunk.beforeStart + hunk.beforeLines;
}

/** The format counts from 1, but names the line before for a side with no lines. */
function rangeText(start: number, end: number): string {
  if (start === end) return `${start},0`;
  return end - start === 1 ? `${end}` : `${start + 1},${end - start}`;
}

/** Git's default guess at the enclosing function: the nearest line above that starts with a name. */
function headingIn(lines: string[], start: number, end: number): string | undefined {
  for (let at = end - 1; at >= start; at--) {
    const line = lines[at] ?? '';
    if (HEADING.test(line))
      return ` ${line
        .slice(0, HEADING_BYTES)
        .replace(CUT_CHARACTER, '')
        .replace(/[ \t\r\n]+$/, '')}`;
  }
  return undefined;
}

function marked(sign: string, lines: string[], start: number, end: number): string {
  if (start === end) return '';
  const text = sign + lines.slice(start, end).join(sign);
  return lines[end - 1]?.endsWith('\n') ? text : `${text}\n\\ No newline at end of file\n`;
}
