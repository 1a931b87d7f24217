import { createWriteStream } from 'node:fs';
import { join } from 'node:path';
import { finished } from 'node:stream/promises';
import * as vscode from 'vscode';
import { writePatch } from '../../checkpoints';
import type { Editor } from '../../views/editor';
import { notify } from '../../views/messages';
import { withSpinner } from '../progress';
import { comparisonOf, type Source } from '../subject';

/** To a file and not an editor, which would convert its line ends and encoding. */
export async function savePatch(editor: Editor, source: Source): Promise<void> {
  const { folder, scope } = comparisonOf(editor, source);
  // Outside the folder, so that the next turn does not record it.
  const defaultUri = vscode.Uri.file(join(editor.data.userHome, 'turnback.patch'));
  const target = await vscode.window.showSaveDialog({ defaultUri, filters: { Patch: ['patch', 'diff'] } });
  if (!target) return;
  const output = createWriteStream(target.fsPath);
  const written = writePatch(folder.store, scope, [], output).finally(() => output.end());
  await withSpinner('Writing the patch', Promise.all([written, finished(output)]));
  notify('info', `Saved ${target.fsPath}.`, { Open: () => vscode.commands.executeCommand('vscode.open', target) });
}
