import * as vscode from 'vscode';
import { count, includePath } from '../../checkpoints';
import type { Editor } from '../../views/editor';
import { notify } from '../../views/messages';
import { withoutIcons } from '../../views/text/plain-text';
import { inWorker } from '../../worker';

const MOST_FILES = 100;

/** Git ignores these, so nothing else would bring one back. */
export async function recordEnvFiles({ folders }: Editor): Promise<void> {
  const choices = [];
  for (const uri of await vscode.workspace.findFiles('**/{.env,.env.*}', '**/node_modules/**', MOST_FILES)) {
    const found = folders.locate(uri);
    if (!found || (await inWorker('explainPath', found.folder.store, found.path)).recorded) continue;
    choices.push({ label: withoutIcons(vscode.workspace.asRelativePath(uri)), picked: true, ...found });
  }
  if (choices.length === 0) return notify('info', 'No .env file is being left out here.');
  const chosen = await vscode.window.showQuickPick(choices, {
    title: 'Record Ignored .env Files',
    placeHolder: "Their secrets are copied, unencrypted, to Turnback's private folder on this machine",
    canPickMany: true,
  });
  if (!chosen?.length) return;
  for (const { folder, path } of chosen) includePath(folder.store, path);
  notify(
    'info',
    `Added ${count(chosen.length, 'file')} to .turnbackignore, to be recorded from the next checkpoint on.`,
  );
}
