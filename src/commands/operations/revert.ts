import * as vscode from 'vscode';
import { findHunk, type Action } from '../../app';
import { STATUSES } from '../../views/decorations';
import type { HunkTarget } from '../../views/diff/hunk-lenses';
import { loadFileDiff } from '../../views/diff/hunks';
import type { Editor } from '../../views/editor';
import { cautionsOf, firstEntry, type FolderScope } from '../../views/review/folder-scope';
import { joinParts, lineCounts } from '../../views/text/labels';
import { withoutIcons } from '../../views/text/plain-text';
import { revertVerb, TurnbackError } from '../../wording';
import { scopeAt, selectionOf, type Source } from '../command-target';
import { runAction } from './run-action';

/** Files, folders or a multiple selection. It asks only before it takes the person's edits, since the toast has Undo. */
export async function revert(editor: Editor, source: Source, ...more: (Source | Source[])[]): Promise<void> {
  const { folder, scope, paths } = selectionOf(editor, source, ...more);
  await runAction(editor, { folder, action: { kind: 'revert', scope, paths } });
}

export async function revertAll(editor: Editor, source: Source): Promise<void> {
  const { folder, scope } = scopeAt(editor, source);
  await runAction(editor, {
    folder,
    action: { kind: 'revert', scope },
    dialog: { entry: scope.kind === 'turn' ? firstEntry({ folder, scope }) : undefined },
  });
}

export async function revertSelected(editor: Editor, source: Source): Promise<void> {
  const loaded = await editor.review.changesOf(scopeAt(editor, source));
  const { folder, scope, changes } = loaded;
  const cautions = cautionsOf(loaded);
  const choices = changes.files
    .filter((file) => !file.reverted)
    .map((file) => {
      const caution = joinParts(file.editedLater && 'Edited later', cautions.get(file.path));
      const description = joinParts(STATUSES[file.status].name, lineCounts([file]), caution);
      return { label: withoutIcons(file.path), description, picked: caution === '', path: file.path };
    });
  if (choices.length === 0) throw new TurnbackError('not-found', 'No change is left to take back.');
  const chosen = await vscode.window.showQuickPick(choices, {
    title: `${revertVerb(scope)} Selected Files`,
    placeHolder: 'Filter files. The box on the left selects all.',
    canPickMany: true,
    matchOnDescription: true,
  });
  if (!chosen?.length) return;
  await runAction(editor, { folder, action: { kind: 'revert', scope, paths: chosen.map(({ path }) => path) } });
}

export async function revertHunk(editor: Editor, target: HunkTarget): Promise<void> {
  await revertKeyedHunks(editor, target, target.file.path, [target.key]);
}

/** Says whether it was done. */
export async function revertKeyedHunks(
  editor: Editor,
  { folder, scope }: FolderScope,
  path: string,
  keys: string[],
): Promise<boolean> {
  const action = async (): Promise<Action> => {
    await editor.review.settled();
    const file = (await editor.review.changesOf({ folder, scope })).changes.files.find((each) => each.path === path);
    const known = file ? (await loadFileDiff({ folder, scope, file })).hunks.map(({ key }) => key) : [];
    const hunk = keys.map((key) => (findHunk(known, key) ?? -1) + 1);
    if (!file || hunk.includes(0))
      throw new TurnbackError(
        'changed-since',
        `Nothing was reverted: this part of ${path} has just changed. Look at it again.`,
      );
    // The one hunk of an added or deleted file is the file.
    const isWhole = file.status === 'added' || file.status === 'deleted';
    return { kind: 'revert', scope, paths: [path], hunk: isWhole ? undefined : hunk };
  };
  return (await runAction(editor, { folder, action }))?.outcome?.operation !== undefined;
}
