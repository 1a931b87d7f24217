import * as vscode from 'vscode';
import { previewNote, previewOf } from '../../agents';
import { readSettings, TurnbackError, unmetExpectation, writeSetting, type Store } from '../../checkpoints';
import type { Editor } from '../../views/editor';
import type { TurnNode } from '../../views/history/history-nodes';
import { folderOf } from '../subject';

export async function setPreviewAddress(editor: Editor): Promise<void> {
  const folder = await folderOf(editor);
  if (!folder) return;
  const address = await vscode.window.showInputBox({
    title: 'Set Preview Address',
    prompt: 'Turnback takes a picture of this page at each checkpoint. Leave it empty for none.',
    placeHolder: 'http://localhost:3000',
    validateInput: (text) => unmetExpectation('previewUrl', text.trim()) && 'Begin with http:// or https://.',
    value: readSettings(editor.data, folder.store).settings.previewUrl,
  });
  if (address !== undefined) writeSetting(editor.data, 'previewUrl', address.trim() || undefined, folder.store);
}

/** From a link in a hover, which can only pass plain values. */
export async function openPreview({ folders }: Editor, storeId: string, turn: number): Promise<void> {
  const store = folders.withStore(storeId)?.store;
  if (store) await vscode.commands.executeCommand('vscode.open', picturesOf(store, turn).at(-1));
}

export async function comparePreviews(_: Editor, { folder, turn }: TurnNode): Promise<void> {
  const [first, second] = picturesOf(folder.store, turn.id);
  if (second) await vscode.commands.executeCommand('vscode.diff', first, second, `Preview (Turn ${turn.id})`);
  else await vscode.commands.executeCommand('vscode.open', first);
}

function picturesOf(store: Store, turn: number): vscode.Uri[] {
  const files = [previewOf(store, turn, 'before'), previewOf(store, turn, 'after')].filter(
    (file) => file !== undefined,
  );
  if (files.length === 0) throw new TurnbackError('not-found', previewNote(store) ?? `Turn ${turn} has no preview.`);
  return files.map((file) => vscode.Uri.file(file));
}
