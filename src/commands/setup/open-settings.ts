import * as vscode from 'vscode';
import type { Editor } from '../../views/editor';

/** The settings that hooks share belong to the machine with the files, so a remote window has them under Remote. */
export async function openSettings({ extension }: Editor): Promise<void> {
  const command = vscode.env.remoteName ? 'workbench.action.openRemoteSettings' : 'workbench.action.openSettings';
  await vscode.commands.executeCommand(command, { query: `@ext:${extension.extension.id}` });
}
