// A three-way merge by line.
import { compareLines } from './hunks';
import { joinLines, linesOf } from './lines';

export type MergeFailure = 'edits-overlap' | 'binary-changed' | 'too-large';

/** The base's lines from `start` up to, but not including, `end`. */
interface Extent {
  start: number;
  end: number;
}

interface Replacement extends Extent {
  lines: string[];
}

interface Edit extends Replacement {
  isOurs: boolean;
}

/** A stretch of a merge's result: lines that are settled, or each side's lines where they conflict. */
export type Stretch = { lines: string[] } | { ours: string[]; theirs: string[] };

/** Applies the change from `ancestor` to `theirs` to `ours`. */
export function mergeBytes(ancestor: Buffer, ours: Buffer, theirs: Buffer): Buffer | MergeFailure {
  const stretches = mergeStretches(ancestor, ours, theirs);
  if (typeof stretches === 'string') return stretches;
  if (!stretches.every((stretch) => 'lines' in stretch)) return 'edits-overlap';
  const lines = stretches.flatMap((stretch) => stretch.lines);
  const merged = joinLines(lines);
  // Lines run into each other where the sides differ in their kind of line end.
  return linesOf(merged)?.length === lines.length ? merged : 'edits-overlap';
}

export function mergeStretches(ancestor: Buffer, ours: Buffer, theirs: Buffer): Stretch[] | MergeFailure {
  const [base, ourLines, theirLines] = [ancestor, ours, theirs].map(linesOf);
  if (!base || !ourLines || !theirLines) return 'binary-changed';
  const [ourEdits, theirEdits] = [editsOf(base, ourLines, true), editsOf(base, theirLines, false)];
  if (!ourEdits || !theirEdits) return 'too-large';

  const stretches: Stretch[] = [];
  let at = 0;
  for (const group of groupsOf([...ourEdits, ...theirEdits], base, anchorsOf(base, ourLines, theirLines))) {
    const extent = extentOf(group);
    const merged = mergeGroup(base, group);
    const lines = merged && applied(base, merged, extent);
    const side = (isOurs: boolean): string[] =>
      applied(
        base,
        group.filter((edit) => edit.isOurs === isOurs),
        extent,
      );
    stretches.push({ lines: base.slice(at, extent.start) });
    // A last line with no line end must not run into one that the other side put after it.
    stretches.push(lines?.slice(0, -1).every(hasLineEnd) ? { lines } : { ours: side(true), theirs: side(false) });
    at = extent.end;
  }
  return [...stretches, { lines: base.slice(at) }];
}

/** In any encoding. */
function hasLineEnd(line: string): boolean {
  return ['\n', '\r', '\n\0'].some((lineEnd) => line.endsWith(lineEnd));
}

/** Lines on each side of a replacement that are compared with it, since its edit may slide among them. */
const SLIDE_MARGIN = 200;

/**
 * Returns a test of whether `ours` already has a replacement of the base's lines, so that merging it in would change
 * nothing. The versions are compared once, and each test then merges only the edits near its replacement.
 */
export function alreadyMergedIn(base: string[], ours: string[]): (replacement: Replacement) => boolean {
  const isAnchor = anchorsOf(base, ours);
  const ourGroups = groupsOf(editsOf(base, ours, true) ?? [], base, isAnchor).map((edits) => ({
    edits,
    ...extentOf(edits),
  }));
  return ({ start, end, lines }) => {
    const [from, to] = [Math.max(0, start - SLIDE_MARGIN), end + SLIDE_MARGIN];
    const near = ourGroups.filter((group) => group.end >= from && group.start <= to).flatMap(({ edits }) => edits);
    if (near.length === 0) return false;
    const replaced = base.slice(from, start).concat(lines, base.slice(end, to));
    const theirs = editsOf(base.slice(from, to), replaced, false);
    if (!theirs) return false;
    const edits = [...near, ...theirs.map((edit) => ({ ...edit, start: edit.start + from, end: edit.end + from }))];
    const added = new Set(lines);
    return groupsOf(edits, base, (line) => isAnchor(line) && !added.has(line)).every((group) => {
      const mine = group.filter((edit) => edit.isOurs);
      if (mine.length === group.length) return true;
      const merged = mergeGroup(base, group);
      return merged !== undefined && haveSameResult(base, merged, mine, extentOf(group));
    });
  };
}

/** Undefined for a conflict. */
function mergeGroup(base: string[], group: Edit[]): Edit[] | undefined {
  const [mine, others] = [group.filter((edit) => edit.isOurs), group.filter((edit) => !edit.isOurs)];
  return mine.length > 0 && haveSameResult(base, mine, others, extentOf(group)) ? mine : combined(base, group);
}

function haveSameResult(base: string[], one: Edit[], other: Edit[], extent: Extent): boolean {
  return applied(base, one, extent).join('') === applied(base, other, extent).join('');
}

function extentOf(group: Edit[]): Extent {
  return { start: group[0]?.start ?? 0, end: group.reduce((end, edit) => Math.max(end, edit.end), 0) };
}

function editsOf(base: string[], side: string[], isOurs: boolean): Edit[] | undefined {
  return compareLines(base, side)?.map((hunk) => ({
    start: hunk.beforeStart,
    end: hunk.beforeStart + hunk.beforeLines,
    lines: side.slice(hunk.afterStart, hunk.afterStart + hunk.afterLines),
    isOurs,
  }));
}

/** An anchor is a line that no version repeats. Between anchors, a diff can place the same edit in several ways. */
function anchorsOf(...versions: string[][]): (line: string) => boolean {
  const repeated = new Set<string>();
  for (const lines of versions) {
    const seen = new Set<string>();
    for (const line of lines) (seen.has(line) ? repeated : seen).add(line);
  }
  return (line) => !repeated.has(line);
}

/** Edits with no anchor between them are merged as one group. */
function groupsOf(edits: Edit[], base: string[], isAnchor: (line: string) => boolean): Edit[][] {
  const groups: Edit[][] = [];
  let end = 0;
  for (const edit of edits.sort((a, b) => a.start - b.start || a.end - b.end)) {
    if (groups.length === 0 || base.slice(end, edit.start).some(isAnchor)) groups.push([]);
    groups.at(-1)?.push(edit);
    end = Math.max(end, edit.end);
  }
  return groups;
}

/** Both sides' edits, with those that they share taken once. Undefined for a conflict. */
function combined(base: string[], group: Edit[]): Edit[] | undefined {
  const isTwin = (a: Edit, b?: Edit): boolean =>
    a.start === b?.start && a.end === b.end && a.lines.join('') === b.lines.join('');
  const edits = group.filter((edit, i) => !isTwin(edit, group[i - 1]));
  const own = group.filter((edit, i) => !isTwin(edit, group[i - 1]) && !isTwin(edit, group[i + 1]));
  const [mine, others] = [own.filter((edit) => edit.isOurs), own.filter((edit) => !edit.isOurs)];
  return edits.some((edit, i) => collides(edits[i - 1], edit)) || mayBeOneEdit(base, mine, others) ? undefined : edits;
}

/** If both sides add or delete the same line, it may be one edit placed in two ways, and must not apply twice. */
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

function applied(base: string[], edits: Edit[], extent: Extent): string[] {
  const parts = [];
  let at = extent.start;
  for (const edit of edits) {
    parts.push(base.slice(at, edit.start), edit.lines);
    at = edit.end;
  }
  return [...parts, base.slice(at, extent.end)].flat();
}
