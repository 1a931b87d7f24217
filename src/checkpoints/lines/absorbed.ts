// Uncommitted edits that went into a commit unchanged. A plain merge calls them a conflict if a line beside them changed.
import type { Hunk } from '../model/changes';
import { compareLines } from './hunks';
import { joinLines, linesOf } from './lines';

/** `old`, with those of the edits from `old` to `edited` that `committed` holds too. Undefined if there is none. */
export function withAbsorbedEdits(old: Buffer, edited: Buffer, committed: Buffer): Buffer | undefined {
  const [base, ours, theirs] = [old, edited, committed].map(linesOf);
  if (!base || !ours || !theirs) return undefined;
  const [edits, sinceBase, sinceEdits] = [
    compareLines(base, ours),
    compareLines(base, theirs),
    compareLines(ours, theirs),
  ];
  if (!edits || !sinceBase || !sinceEdits) return undefined;
  const [droppedOfBase, droppedOfOurs] = [droppedLines(base, sinceBase), droppedLines(ours, sinceEdits)];
  /** The places between our lines at which the commit has more lines than we have. */
  const grown = new Uint8Array(ours.length + 1);
  for (const { beforeStart, beforeLines, afterLines } of sinceEdits)
    if (afterLines > beforeLines) grown.fill(1, beforeStart, beforeStart + beforeLines + 1);

  const absorbed = edits.filter(
    ({ beforeStart, beforeLines, afterStart, afterLines }) =>
      !droppedOfBase.subarray(beforeStart, beforeStart + beforeLines).includes(0) &&
      // Where we only deleted lines, new ones in their place may be a change of them.
      (afterLines > 0 ? !droppedOfOurs.subarray(afterStart, afterStart + afterLines).includes(1) : !grown[afterStart]),
  );
  if (absorbed.length === 0) return undefined;
  const parts: string[][] = [];
  let position = 0;
  for (const { beforeStart, beforeLines, afterStart, afterLines } of absorbed) {
    parts.push(base.slice(position, beforeStart), ours.slice(afterStart, afterStart + afterLines));
    position = beforeStart + beforeLines;
  }
  return joinLines([...parts, base.slice(position)].flat());
}

function droppedLines(lines: string[], hunks: Hunk[]): Uint8Array {
  const dropped = new Uint8Array(lines.length);
  for (const { beforeStart, beforeLines } of hunks) dropped.fill(1, beforeStart, beforeStart + beforeLines);
  return dropped;
}
