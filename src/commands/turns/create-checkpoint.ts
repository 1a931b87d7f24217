import * as vscode from 'vscode';
import type { Editor } from '../../views/editor';
import { inWorker } from '../../worker';
import { withSpinner } from '../progress';
import { pickFolder } from '../subject';
import { afterRecording } from './after-recording';

export async function createCheckpoint(editor: Editor): Promise<void> {
  const folder = await pickFolder(editor);
  if (!folder) return;
  const name = await vscode.window.showInputBox({
    title: 'Create Checkpoint',
    placeHolder: 'Name (optional)',
    prompt: 'A checkpoint with a name is never pruned.',
  });
  if (name === undefined) return;
  await afterRecording(
    editor,
    folder.store,
    await withSpinner('Taking a checkpoint', inWorker('createCheckpoint', folder.store, name.trim())),
  );
}
