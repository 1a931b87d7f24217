import { isLink, isUsual, withMode, type Entry } from '../git/entry';
import type { Objects } from '../git/objects';
import { compareLines, joinLines, linesOf, MAX_LINEWISE_BYTES } from '../lines/lines';

export type MergeFailure = 'edits-overlap' | 'binary-changed' | 'too-large';

/** Replaces the ancestor's lines from `start` up to `end`. */
interface Edit {
  start: number;
  end: number;
  lines: string[];
  isOurs: boolean;
}

/** `ours`, with the change from `ancestor` to `theirs` made in it as well. */
export async function mergeEntries(
  objects: Objects,
  ancestor: Entry,
  ours: Entry,
  theirs: Entry,
): Promise<Entry | MergeFailure> {
  const mode = ancestor.mode === theirs.mode ? ours.mode : theirs.mode;
  const content = (entry: Entry): string => entry.oid + String(isLink(entry));
  const result = (oid: string, of: Entry): Entry => ({
    oid,
    ...attributesOver(ours, ancestor, { ...theirs, mode: isLink(of) === isLink({ oid, mode }) ? mode : of.mode }),
  });
  if (content(ours) === content(ancestor) || content(ours) === content(theirs)) return result(theirs.oid, theirs);
  if (content(theirs) === content(ancestor)) return result(ours.oid, ours);

  if ([ancestor, ours, theirs].some(isLink)) return 'edits-overlap';
  const [base, ourBytes, theirBytes] = await Promise.all(
    [ancestor, ours, theirs].map(({ oid }) => objects.readUpTo(oid, MAX_LINEWISE_BYTES)),
  );
  const merged = base && ourBytes && theirBytes ? mergeBytes(base, ourBytes, theirBytes) : 'too-large';
  return typeof merged === 'string' ? merged : result(objects.write('blob', merged), ours);
}

/** The mode and bits for writing `target` over `current`. Bits change only if they changed from `target` to `later`. */
export function attributesOver(
  current: Entry | undefined,
  later: Entry | undefined,
  target: Entry,
): Omit<Entry, 'oid'> {
  const { mode } = target;
  if (isLink(target)) return { mode };
  const now = current?.permissions;
  const untouched = now === undefined || (later?.permissions === undefined ? isUsual(now) : later.permissions === now);
  const bits = untouched ? (target.permissions ?? now) : now;
  return { mode, permissions: bits === undefined ? undefined : withMode(bits, mode) };
}

export function mergeBytes(ancestor: Buffer, ours: Buffer, theirs: Buffer): Buffer | MergeFailure {
  const [base, ourLines, theirLines] = [ancestor, ours, theirs].map(linesOf);
  if (!base || !ourLines || !theirLines) return 'binary-changed';
  const [ourEdits, theirEdits] = [editsOf(base, ourLines, true), editsOf(base, theirLines, false)];
  if (!ourEdits || !theirEdits) return 'too-large';

  const chosen: Edit[][] = [];
  const edits = [...ourEdits, ...theirEdits].sort((a, b) => a.start - b.start || a.end - b.end);
  for (const group of groupsOf(edits, base, anchorsOf(base, ourLines, theirLines))) {
    const [mine, others] = [group.filter((edit) => edit.isOurs), group.filter((edit) => !edit.isOurs)];
    const span = { start: group[0]?.start ?? 0, end: group.reduce((end, edit) => Math.max(end, edit.end), 0) };
    const agree = mine.length > 0 && applied(base, mine, span).join('') === applied(base, others, span).join('');
    const together = agree ? mine : combined(base, group);
    if (!together) return 'edits-overlap';
    chosen.push(together);
  }
  const lines = applied(base, chosen.flat(), { start: 0, end: base.length });
  const merged = joinLines(lines);
  // A last line with no line end must not run into one that the other side put after it.
  return linesOf(merged)?.length === lines.length ? merged : 'edits-overlap';
}

function editsOf(base: string[], side: string[], isOurs: boolean): Edit[] | undefined {
  return compareLines(base, side)?.map((hunk) => ({
    start: hunk.beforeStart,
    end: hunk.beforeStart + hunk.beforeLines,
    lines: side.slice(hunk.afterStart, hunk.afterStart + hunk.afterLines),
    isOurs,
  }));
}

/** Lines that no version has twice. Among others, a diff can place one and the same edit in several ways. */
function anchorsOf(...versions: string[][]): (line: string) => boolean {
  const repeated = new Set<string>();
  for (const lines of versions) {
    const seen = new Set<string>();
    for (const line of lines) (seen.has(line) ? repeated : seen).add(line);
  }
  return (line) => !repeated.has(line);
}

/** Edits with no anchor between them are judged together. */
function groupsOf(sorted: Edit[], base: string[], isAnchor: (line: string) => boolean): Edit[][] {
  const groups: Edit[][] = [];
  let end = 0;
  for (const edit of sorted) {
    if (groups.length === 0 || base.slice(end, edit.start).some(isAnchor)) groups.push([]);
    groups.at(-1)?.push(edit);
    end = Math.max(end, edit.end);
  }
  return groups;
}

/** Both sides' edits, with those that they share taken once. Undefined if they cannot stand together. */
function combined(base: string[], group: Edit[]): Edit[] | undefined {
  const isTwin = (a: Edit, b?: Edit): boolean =>
    a.start === b?.start && a.end === b.end && a.lines.join('') === b.lines.join('');
  const edits = group.filter((edit, i) => !isTwin(edit, group[i - 1]));
  const own = group.filter((edit, i) => !isTwin(edit, group[i - 1]) && !isTwin(edit, group[i + 1]));
  const [mine, others] = [own.filter((edit) => edit.isOurs), own.filter((edit) => !edit.isOurs)];
  return edits.some((edit, i) => collides(edits[i - 1], edit)) || mayBeOneEdit(base, mine, others) ? undefined : edits;
}

/** A line that both sides add, or both delete, so close together would be added or deleted twice. */
function mayBeOneEdit(base: string[], mine: Edit[], others: Edit[]): boolean {
  const share = (linesOfEdit: (edit: Edit) => string[]): boolean => {
    const own = new Set(mine.flatMap(linesOfEdit));
    return others.flatMap(linesOfEdit).some((line) => own.has(line));
  };
  return share((edit) => edit.lines) || share((edit) => base.slice(edit.start, edit.end));
}

/** Edits of neighbouring lines do not collide. Two insertions at one place do, since their order is unknown. */
function collides(first: Edit | undefined, second: Edit): boolean {
  return first !== undefined && (second.start < first.end || first.start === second.end);
}

function applied(base: string[], edits: Edit[], span: { start: number; end: number }): string[] {
  const parts = [];
  let at = span.start;
  for (const edit of edits) {
    parts.push(base.slice(at, edit.start), edit.lines);
    at = edit.end;
  }
  return [...parts, base.slice(at, span.end)].flat();
}
