import * as vscode from 'vscode';
import { noticeToCopy } from '../../agents';
import { TurnbackError } from '../../checkpoints';
import type { Editor } from '../../views/editor';
import { notify } from '../../views/messages';
import { folderOf, rowOf, type Source } from '../subject';

export async function copyNotice(editor: Editor, source: Source): Promise<void> {
  const folder = await folderOf(editor, source);
  if (!folder) return;
  const row = rowOf(source);
  const operation = row?.row === 'operation' ? row.operation : folder.history.operations.at(-1);
  if (!operation) throw new TurnbackError('not-found', 'Nothing has been reverted or restored here.');
  const notice = noticeToCopy(folder.store, operation);
  if (!notice) return notify('info', 'There is nothing to copy: the agents here are told through their hooks.');
  await vscode.env.clipboard.writeText(notice.text);
  notify('info', `Copied. Paste it into ${notice.agents.join(' and ')}, so that it reads the files again.`);
}
