import * as vscode from 'vscode';
import type { Editor } from '../../views/editor';

const MOST_CHANGES_IN_A_FILE = 500;

/**
 * The editor can only step through a multi-file diff change by change, and older ones not even that.
 * False means that it did not, and the caller opens single diffs.
 */
export async function stepInMultiFileDiff(
  editor: Editor,
  unit: 'file' | 'change',
  direction: 1 | -1,
): Promise<boolean> {
  const start = editor.diffs.active;
  const command = `multiDiffEditor.goTo${direction === 1 ? 'Next' : 'Previous'}Change`;
  if (!start?.isMultiFile || !(await vscode.commands.getCommands(true)).includes(command)) return false;
  const visited = new Set([start.line]);
  for (let steps = 0; steps < MOST_CHANGES_IN_A_FILE; steps++) {
    await vscode.commands.executeCommand(command);
    const now = editor.diffs.active;
    if (unit === 'change' || now?.path !== start.path || visited.has(now?.line)) break;
    visited.add(now?.line);
  }
  return true;
}
