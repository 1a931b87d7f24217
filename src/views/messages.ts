import * as vscode from 'vscode';
import { withoutLinks } from './text/plain-text';

/** A notification's buttons, by label. */
export type Actions = Record<string, () => unknown>;

/** Every notification goes through here, so that no text in one becomes a link. It does not wait for an answer. */
export function notify(level: 'info' | 'warning' | 'error', message: string, actions: Actions = {}): void {
  const show = {
    info: vscode.window.showInformationMessage,
    warning: vscode.window.showWarningMessage,
    error: vscode.window.showErrorMessage,
  }[level];
  void show(withoutLinks(message), ...Object.keys(actions)).then((label) => label && actions[label]?.());
}

/** A button that runs one of Turnback's commands, and so has that command's error handling. */
export function command(name: string, ...args: unknown[]): () => Thenable<unknown> {
  return () => vscode.commands.executeCommand(`turnback.${name}`, ...args);
}

/** A modal question. Undefined means Cancel. */
export async function ask<Answer extends string>(
  question: string,
  detail: string,
  ...answers: Answer[]
): Promise<Answer | undefined> {
  return vscode.window.showWarningMessage(withoutLinks(question), { modal: true, detail }, ...answers);
}

/** A passing word in the status bar, for a key press that had nothing to do. */
export function hint(message: string): void {
  vscode.window.setStatusBarMessage(message, 3000);
}

export function setContext(key: string, value: unknown): void {
  void vscode.commands.executeCommand('setContext', `turnback.${key}`, value);
}
