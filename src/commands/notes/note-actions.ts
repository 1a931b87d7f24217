import * as vscode from 'vscode';
import { earlierHistory, includePath } from '../../checkpoints';
import type { NoteNode } from '../../views/changes/changes-nodes';
import type { Editor } from '../../views/editor';
import { notify } from '../../views/messages';
import { withoutIcons } from '../../views/text/plain-text';
import { inWorker } from '../../worker';
import { adoptHistory } from '../history/adopt-history';
import { withSpinner } from '../progress';

export async function includeLeftOut(_: Editor, { folder, note }: NoteNode): Promise<void> {
  const choices = note.paths.map((path) => ({ label: withoutIcons(path), picked: note.paths.length === 1, path }));
  const chosen = await vscode.window.showQuickPick(choices, { title: 'Record from Now On', canPickMany: true });
  if (!chosen?.length) return;
  for (const { path } of chosen) includePath(folder.store, path);
  notify('info', 'Added to .turnbackignore. The next checkpoint will try to record it.');
}

export async function adoptEarlierHistory(editor: Editor, { folder }: NoteNode): Promise<void> {
  const earlier = earlierHistory(folder.store);
  if (earlier) await adoptHistory(editor, folder, earlier);
}

export async function retryRecording(_: Editor, { folder }: NoteNode): Promise<void> {
  await withSpinner('Taking a checkpoint', inWorker('warmStore', folder.store));
  notify('info', 'Recording works again.');
}
