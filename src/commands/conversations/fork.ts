import * as vscode from 'vscode';
import type { Editor } from '../../views/editor';
import { notify } from '../../views/messages';
import { inWorker } from '../../worker';
import { askNewFolder } from '../ask-new-folder';
import { withCancellableProgress, withSpinner } from '../progress';
import type { Source } from '../subject';
import { messageAt, openBranch } from './open-branch';

export async function fork(editor: Editor, source: Source): Promise<void> {
  const message = messageAt(editor, source);
  openBranch(
    message,
    await withSpinner('Forking the chat', inWorker('forkChat', message.folder.store, message.turn.id)),
    'Fork',
  );
}

export async function forkToFolder(editor: Editor, source: Source): Promise<void> {
  const message = messageAt(editor, source);
  const { store } = message.folder;
  const prompt = `A new or empty folder for the files as they were before turn ${message.turn.id}.`;
  const to = await askNewFolder('Fork into a New Folder', prompt, `${store.folder}-fork`);
  if (!to) return;
  const branch = await withCancellableProgress('Forking the chat', (progress) =>
    inWorker('forkChat', store, message.turn.id, { to, ...progress }),
  );
  openBranch(message, branch, 'Fork');
  notify('info', `The fork's files are in ${to}. Ignored files and .git were not copied.`, {
    'Open in New Window': () =>
      vscode.commands.executeCommand('vscode.openFolder', vscode.Uri.file(to), { forceNewWindow: true }),
  });
}
