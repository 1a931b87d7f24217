import { isAbsolute } from 'node:path';
import * as vscode from 'vscode';
import { forkChat } from '../../agents';
import type { Editor } from '../../views/editor';
import { notify } from '../../views/messages';
import { withSpinner } from '../progress';
import type { Source } from '../subject';
import { messageAt, openBranch } from './open-branch';

export async function fork(editor: Editor, source: Source): Promise<void> {
  const message = messageAt(editor, source);
  openBranch(message, await withSpinner('Forking the chat', forkChat(message.folder.store, message.turn.id)));
}

export async function forkToFolder(editor: Editor, source: Source): Promise<void> {
  const message = messageAt(editor, source);
  const { store } = message.folder;
  const to = await vscode.window.showInputBox({
    title: 'Fork into a New Folder',
    prompt: `A new or empty folder for the files as they were before turn ${message.turn.id}.`,
    value: `${store.folder}-fork`,
    validateInput: (path) => (isAbsolute(path) ? undefined : 'Give the whole path.'),
  });
  if (!to) return;
  openBranch(message, await withSpinner('Forking the chat', forkChat(store, message.turn.id, { to })));
  notify('info', `The fork's files are in ${to}. Ignored files and .git were not copied.`, {
    'Open in New Window': () =>
      vscode.commands.executeCommand('vscode.openFolder', vscode.Uri.file(to), { forceNewWindow: true }),
  });
}
