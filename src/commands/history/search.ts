import * as vscode from 'vscode';
import type { Editor } from '../../views/editor';

export async function searchHistory({ history }: Editor): Promise<void> {
  const search = await vscode.window.showInputBox({
    title: 'Search History',
    placeHolder: 'Words of a prompt, or part of a file name',
    value: history.query.search,
  });
  if (search === undefined) return;
  await vscode.commands.executeCommand('turnback.history.focus');
  await history.setQuery({ search: search.trim() });
}
