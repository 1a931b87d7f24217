import type { HunkTarget } from '../../views/diff/hunk-lenses';
import { loadFileDiff } from '../../views/diff/hunks';
import type { Editor } from '../../views/editor';
import { hint } from '../../views/messages';
import { leftToReview, markFor } from '../../views/review/folder-scope';
import { scopeAt, type Source } from '../command-target';
import { stepInMultiFileDiff } from './multi-file-steps';
import { currentPosition, goTo } from './navigate';

/** Marks the current file, and goes on to the next that is left. */
export async function markReviewed(editor: Editor, source: Source): Promise<void> {
  const place = await currentPosition(editor, source);
  const { files } = place.changes;
  const current = files[place.index];
  if (current) place.folder.marks.add([markFor(place, current)]);
  const left = new Set(leftToReview(place));
  const next = [...files.slice(place.index + 1), ...files].find((file) => left.has(file));
  if (!next) return hint('$(check-all) All files are reviewed.');
  if (source === 'tree' || !(await stepInMultiFileDiff(editor, 'file', 1))) await goTo(editor, source, place, next);
}

export async function markAllReviewed(editor: Editor, source: Source): Promise<void> {
  const loaded = await editor.review.changesOf(scopeAt(editor, source));
  loaded.folder.marks.add(loaded.changes.files.map((file) => markFor(loaded, file)));
}

/** A second click takes the mark away. A file is reviewed once all its hunks are kept. */
export async function keepHunk(_: Editor, target: HunkTarget): Promise<void> {
  const { folder, file, key } = target;
  const { marks } = folder;
  const hunks = (await loadFileDiff(target)).hunks.map((hunk) => markFor(target, file, hunk.key));
  const others = hunks.filter((mark) => mark.key !== key);
  const hunkAndFile = [markFor(target, file, key), markFor(target, file)];
  if (marks.isReviewed(file)) marks.add(others);
  if (marks.isReviewed(file) || marks.has(key)) marks.remove(hunkAndFile);
  else marks.add(others.every((mark) => marks.has(mark.key)) ? hunkAndFile : hunkAndFile.slice(0, 1));
}
