import type { Objects } from '../git/objects';
import { isLink, isUsual, withMode, type Entry } from '../record/entry';
import { compareLines, joinLines, linesOf, MAX_LINEWISE_BYTES } from './lines';

export type MergeFailure = 'edits-overlap' | 'binary-changed';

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

  const oids = [ancestor.oid, ours.oid, theirs.oid] as const;
  if ([ancestor, ours, theirs].some(isLink)) return 'edits-overlap';
  if ((await objects.sizes([...oids])).some((size = 0) => size > MAX_LINEWISE_BYTES)) return 'edits-overlap';
  const merged = mergeBytes(
    ...(await Promise.all([objects.read(oids[0]), objects.read(oids[1]), objects.read(oids[2])])),
  );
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
  if (!ourEdits || !theirEdits) return 'edits-overlap';

  const chosen: Edit[] = [];
  for (const group of touchingGroups([...ourEdits, ...theirEdits].sort((a, b) => a.start - b.start || a.end - b.end))) {
    const [mine, others] = [group.filter((edit) => edit.isOurs), group.filter((edit) => !edit.isOurs)];
    const span = { start: group[0]?.start ?? 0, end: group.reduce((end, edit) => Math.max(end, edit.end), 0) };
    if (mine.length > 0 && applied(base, mine, span).join('') === applied(base, others, span).join(''))
      chosen.push(...mine);
    else if (group.some((edit, i) => collides(group[i - 1], edit))) return 'edits-overlap';
    else chosen.push(...group);
  }
  const lines = applied(base, chosen, { start: 0, end: base.length });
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

function touchingGroups(sorted: Edit[]): Edit[][] {
  const groups: Edit[][] = [];
  let end = -1;
  for (const edit of sorted) {
    if (edit.start > end) groups.push([]);
    groups.at(-1)?.push(edit);
    end = Math.max(end, edit.end);
  }
  return groups;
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
