import { join } from 'node:path';
import * as vscode from 'vscode';
import type { Editor } from '../../views/editor';
import { ask, notify } from '../../views/messages';
import { baseTurn } from '../../views/review/comparison';
import { boundedList } from '../../views/text/labels';
import { oneLine } from '../../views/text/plain-text';
import { inWorker } from '../../worker';
import { withSpinner } from '../progress';
import { findComparison, folderOf, rowOf, type Source } from '../subject';

export async function exportChat(editor: Editor, source: Source): Promise<void> {
  const folder = await folderOf(editor, source);
  if (!folder) return;
  const row = rowOf(source);
  const comparison = findComparison(editor, source);
  const chat = row?.row === 'chat' ? row.chat.id : comparison && baseTurn(comparison)?.chat;
  const plan = await withSpinner('Reading the chat', inWorker('describeExport', folder.store, chat));
  const detail = [
    "It holds prompts, changed files and the agent's output, any of which can hold secrets.",
    ...(plan.secrets.length > 0 ? [`These look like secrets:\n${boundedList(plan.secrets, 8)}`] : []),
    ...plan.notes,
  ];
  if (!(await ask(`Export the chat "${oneLine(plan.title, 60)}"?`, detail.join('\n\n'), 'Export'))) return;
  // Outside the folder, so that the next turn does not record it.
  const defaultUri = vscode.Uri.file(join(editor.data.userHome, 'turnback-chat.zip'));
  const target = await vscode.window.showSaveDialog({ defaultUri, filters: { Zip: ['zip'] } });
  if (!target) return;
  await withSpinner('Exporting the chat', inWorker('saveExport', folder.store, plan, target.fsPath));
  notify('info', `Exported to ${target.fsPath}.`);
}
