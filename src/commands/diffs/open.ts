import { existsSync } from 'node:fs';
import * as vscode from 'vscode';
import { TurnbackError } from '../../checkpoints';
import type { Editor } from '../../views/editor';
import { isSameComparison } from '../../views/review/comparison';
import { comparisonOf, fileOf, rowOf, type Source } from '../subject';

/** From a row, the focus stays in the tree, as it does in Source Control. */
export async function openChange(editor: Editor, source: Source): Promise<void> {
  await editor.diffs.openFile(await fileOf(editor, source), { preserveFocus: rowOf(source) !== undefined });
}

export async function openAllChanges(editor: Editor, source: Source): Promise<void> {
  await editor.diffs.openAll(await editor.review.changesOf(comparisonOf(editor, source)));
}

/** The real file, at the line that the diff is on. */
export async function openFile(editor: Editor, source: Source): Promise<void> {
  const target = await fileOf(editor, source);
  const uri = target.folder.fileUri(target.file.path);
  if (!existsSync(uri.fsPath)) throw new TurnbackError('not-found', `${target.file.path} is not on the disk now.`);
  const { active } = editor.diffs;
  const line = isSameComparison(active, target) && active?.path === target.file.path ? active.line : undefined;
  const selection = line === undefined ? undefined : new vscode.Range(line, 0, line, 0);
  await vscode.commands.executeCommand('vscode.open', uri, { selection, preview: false });
}
