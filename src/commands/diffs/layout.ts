// The editor keeps a diff's layout in the user's settings, for all diffs alike.
import * as vscode from 'vscode';
import type { Editor } from '../../views/editor';

export async function setLayout(layout: 'unified' | 'split'): Promise<void> {
  await setDiffSetting('renderSideBySide', layout === 'split');
  // Otherwise a narrow window would answer Split with a unified diff.
  if (layout === 'split') await setDiffSetting('useInlineViewWhenSpaceIsLimited', false);
}

export async function toggleWrap(): Promise<void> {
  const settings = vscode.workspace.getConfiguration();
  const own = settings.get('diffEditor.wordWrap');
  const wraps = own === 'inherit' ? settings.get('editor.wordWrap') !== 'off' : own === 'on';
  await setDiffSetting('wordWrap', wraps ? 'off' : 'on');
}

/** Folds files in the multi-file diff, and unchanged lines in a single one. */
export async function setFolded(editor: Editor, folded: boolean): Promise<void> {
  if (editor.diffs.active?.isMultiFile) {
    await vscode.commands.executeCommand(folded ? 'multiDiffEditor.collapseAll' : 'multiDiffEditor.expandAll');
  } else {
    await setDiffSetting('hideUnchangedRegions.enabled', folded);
    if (folded) await vscode.commands.executeCommand('diffEditor.collapseAllUnchangedRegions');
  }
}

async function setDiffSetting(name: string, value: unknown): Promise<void> {
  await vscode.workspace.getConfiguration('diffEditor').update(name, value, vscode.ConfigurationTarget.Global);
}
