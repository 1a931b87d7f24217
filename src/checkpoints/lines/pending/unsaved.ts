// Unreviewed hunks as they lie in an editor's text, which may be ahead of the file.
import type { Hunk } from '../../model/changes';
import { followEdit } from './follow';
import { addedBy, isMixed, removedBy, textsOf, unowned } from './pending';

export interface TypedHunk extends Hunk {
  /** The places, among the file's hunks, of those that it came from. */
  sources: number[];
  /** What a revert would put in its place. */
  old: string[];
  isMixed: boolean;
}

/** What is typed counts just as it will once it is saved. */
export function hunksInText(before: string[], after: string[], hunks: Hunk[], text: string[]): TypedHunk[] {
  const [base, now] = [unowned(before), unowned(after)];
  // A hunk's place stands in for its turn, so that the lines can be traced back to it.
  hunks.forEach((hunk, turn) => {
    for (const line of [...removedBy(hunk, base), ...addedBy(hunk, now)]) line.owner = { turn };
  });
  const typed = followEdit({ base, now, hunks }, text, 'person', { gone: [], kept: [] });
  return typed.hunks.map((hunk) => {
    const old = removedBy(hunk, typed.base);
    const sources = new Set([...old, ...addedBy(hunk, typed.now)].flatMap(({ owner }) => owner?.turn ?? []));
    return { ...hunk, sources: [...sources], old: textsOf(old), isMixed: isMixed(typed, hunk) };
  });
}
