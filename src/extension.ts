import * as vscode from 'vscode';
import { registerCommands } from './commands/register-commands';
import { getReady } from './commands/start-up';
import { Editor } from './views/editor';

/** In Restricted Mode nothing runs, and the welcome view says why. */
export function activate(extension: vscode.ExtensionContext): void {
  if (vscode.workspace.isTrusted) start(extension);
  else extension.subscriptions.push(vscode.workspace.onDidGrantWorkspaceTrust(() => start(extension)));
}

function start(extension: vscode.ExtensionContext): void {
  const editor = new Editor(extension);
  extension.subscriptions.push(editor, registerCommands(editor));
  getReady(editor);
}
