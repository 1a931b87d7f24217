import * as vscode from 'vscode';
import type { Plan } from '../../app';
import { realPathOf } from '../../system/files';
import type { FolderContext } from '../../views/folders/folder-context';
import { ask } from '../../views/messages';
import { boundedList } from '../../views/text/labels';
import { TurnbackError } from '../../wording';

/** Editors with unsaved changes to a file that the plan touches, under any name that leads to it. */
export function unsavedDocuments({ store }: FolderContext, plan: Plan): vscode.Uri[] {
  const touched = new Set<string | undefined>(plan.files.map((file) => file.path));
  return dirtyFiles().filter(({ fsPath }) =>
    [fsPath, realPathOf(fsPath)].some((path) => touched.has(store.relative(path))),
  );
}

/** Saving first puts the text in the undo, and leaves no editor showing a file that is no longer there. */
export async function offerToSave(unsaved: vscode.Uri[]): Promise<boolean> {
  const names = unsaved.map((uri) => vscode.workspace.asRelativePath(uri));
  const question = `${names.length === 1 ? `${names.join()} has` : `${names.length} files have`} unsaved changes.`;
  const list = names.length === 1 ? '' : `${boundedList(names, 10)}\n\n`;
  const detail = `${list}Save first, so that Undo can bring your text back if it is replaced.`;
  if (!(await ask(question, detail, 'Save and Continue'))) return false;
  for (const [index, uri] of unsaved.entries()) {
    // A document that an extension edited may have no tab, and only a tab knows how to save a custom editor.
    const isIt = (document: { uri: vscode.Uri }): boolean => document.uri.toString() === uri.toString();
    const document = vscode.workspace.notebookDocuments.find(isIt) ?? vscode.workspace.textDocuments.find(isIt);
    if (await (document?.isDirty ? document.save() : vscode.workspace.save(uri))) continue;
    throw new TurnbackError(
      'failed',
      `Nothing was changed: ${names[index] ?? ''} could not be saved. Save or close it, then try again.`,
    );
  }
  return true;
}

function dirtyFiles(): vscode.Uri[] {
  const documents = [...vscode.workspace.textDocuments, ...vscode.workspace.notebookDocuments];
  const customEditors = vscode.window.tabGroups.all
    .flatMap((group) => group.tabs)
    .flatMap(({ input, isDirty }) => (input instanceof vscode.TabInputCustom ? [{ uri: input.uri, isDirty }] : []));
  const dirty = [...documents, ...customEditors].filter(({ uri, isDirty }) => isDirty && uri.scheme === 'file');
  return [...new Map(dirty.map(({ uri }) => [uri.toString(), uri])).values()];
}
