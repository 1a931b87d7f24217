import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { Project, type Files } from '../../scripts/sandbox';

assert.ok(
  process.env.TURNBACK_TEST_REPORT,
  'Run these with `npm run test:editor`, which gives them a home of their own.',
);

/** The window's one folder. Each test keeps to files of its own in it. */
export const project = new Project(vscode.workspace.workspaceFolders?.[0]?.uri.fsPath ?? '', process.env);

export async function turnback<T>(name: string, ...args: unknown[]): Promise<T> {
  return vscode.commands.executeCommand<T>(`turnback.${name}`, ...args);
}

export function fileUri(file: string): vscode.Uri {
  return vscode.Uri.file(project.path(file));
}

/** Records a turn from `before` to `after`, and shows it. */
export async function recordTurn(before: Files, after: Files): Promise<number> {
  await vscode.commands.executeCommand('workbench.action.closeAllEditors');
  project.write(before);
  const turn = await turnback<number>('startTurn', { prompt: 'A test' });
  project.write(after);
  await turnback('endTurn', {});
  await turnback('showThisTurn');
  return turn;
}

export async function openDiff(file: string): Promise<vscode.TabInputTextDiff> {
  await turnback('openChange', fileUri(file));
  const input = activeTab()?.input;
  assert.ok(input instanceof vscode.TabInputTextDiff);
  return input;
}

export function activeTab(): vscode.Tab | undefined {
  return vscode.window.tabGroups.activeTabGroup.activeTab;
}

export async function lensesOf(uri: vscode.Uri): Promise<vscode.Command[]> {
  const lenses = await vscode.commands.executeCommand<vscode.CodeLens[]>('vscode.executeCodeLensProvider', uri);
  return lenses.flatMap((lens) => lens.command ?? []);
}

export function utf16(text: string): Buffer {
  return Buffer.from(`\ufeff${text}`, 'utf16le');
}
