import { join } from 'node:path';
import * as vscode from 'vscode';
import type { Editor } from '../../views/editor';
import { notify } from '../../views/messages';
import { inWorker } from '../../worker';
import { withSpinner } from '../progress';
import { comparisonOf, type Source } from '../subject';

/** To a file and not an editor, which would convert its line ends and encoding. */
export async function savePatch(editor: Editor, source: Source): Promise<void> {
  const { folder, scope } = comparisonOf(editor, source);
  // Outside the folder, so that the next turn does not record it.
  const defaultUri = vscode.Uri.file(join(editor.data.userHome, 'turnback.patch'));
  const target = await vscode.window.showSaveDialog({ defaultUri, filters: { Patch: ['patch', 'diff'] } });
  if (!target) return;
  await withSpinner('Writing the patch', inWorker('savePatch', folder.store, scope, target.fsPath));
  notify('info', `Saved ${target.fsPath}.`, { Open: () => vscode.commands.executeCommand('vscode.open', target) });
}
