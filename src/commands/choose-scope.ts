import * as vscode from 'vscode';
import type { Editor } from '../views/editor';
import { firstEntry, firstStep, type FolderScope } from '../views/review/folder-scope';
import { findNewestTurn } from '../views/review/newest-turn';
import { TurnbackError } from '../wording';
import { folderInView, pickFolder, rowOf, scopeAt, type Source } from './command-target';
import { showStep } from './diffs/steps';
import { pickTurn } from './pick-turn';

export async function showChanges(): Promise<void> {
  await vscode.commands.executeCommand('turnback.changes.focus');
}

export function showThisTurn(editor: Editor): Promise<void> {
  return show(editor, undefined);
}

export async function showThisChat(editor: Editor, source: Source): Promise<void> {
  const folder = await folderInView(editor, source);
  if (!folder) return;
  const { shown } = editor.review;
  const row = rowOf(source);
  const chat =
    row?.row === 'chat' ? row.chat.id : ((shown && firstEntry(shown)) ?? folder.history.entries.at(-1))?.chat;
  if (chat === undefined) throw new TurnbackError('not-found', 'No chat has been recorded here yet.');
  await show(editor, { folder, scope: { kind: 'chat', chat } });
}

export async function showSince(editor: Editor): Promise<void> {
  const folder = await folderInView(editor);
  const turn = folder && (await pickTurn(folder.history, 'Show everything that changed since before…'));
  if (folder && turn !== undefined) await show(editor, { folder, scope: { kind: 'since', turn } });
}

/** If nothing waits in the folder in view, one in which something does. */
export async function showUnreviewed(editor: Editor, source: Source): Promise<void> {
  const inView = await folderInView(editor, source);
  const folder = inView?.waiting.files.length === 0 ? (editor.review.foldersWaiting[0] ?? inView) : inView;
  if (folder) await show(editor, { folder, scope: { kind: 'unreviewed' } });
}

export async function showUncommitted(editor: Editor): Promise<void> {
  const folder = await folderInView(editor);
  if (folder) await show(editor, { folder, scope: { kind: 'uncommitted' } });
}

/** A checkpoint has no changes of its own, so what has changed since is shown. */
export function reviewTurn(editor: Editor, source: Source): Promise<void> {
  const viewed = scopeAt(editor, source);
  if (firstStep(viewed)) return showStep(editor, viewed, true);
  return firstEntry(viewed)?.kind === 'checkpoint' ? compareWithNow(editor, source) : show(editor, viewed);
}

export async function compareWithNow(editor: Editor, source: Source): Promise<void> {
  const { folder, scope } = scopeAt(editor, source);
  if ('turn' in scope) await show(editor, { folder, scope: { kind: 'since', turn: scope.turn } });
}

export function setExact(editor: Editor, exact: boolean): Promise<void> {
  const { folder, scope } = scopeAt(editor, undefined);
  return show(editor, { folder, scope: { ...scope, exact } });
}

export async function chooseFolder(editor: Editor): Promise<void> {
  const folder = await pickFolder(editor, editor.folders.listed);
  if (folder) await show(editor, (await findNewestTurn([folder])) ?? { folder, scope: { kind: 'uncommitted' } });
}

async function show(editor: Editor, viewed: FolderScope | undefined): Promise<void> {
  await Promise.all([editor.review.show(viewed), editor.changes.isVisible || showChanges()]);
}
