import * as vscode from 'vscode';
import { worded } from '../wording';
import { withoutLinks } from './text/plain-text';

/** A notification's buttons, by label. */
export type Actions = Record<string, () => unknown>;

/** A notification with no button is cut off after one line, which holds about this much. */
const ONE_LINE = 50;

/** Every notification goes through here, so that no text in one becomes a link. It does not wait for an answer. */
export function notify(level: 'info' | 'warning' | 'error', message: string, actions: Actions = {}): void {
  const show = {
    info: vscode.window.showInformationMessage,
    warning: vscode.window.showWarningMessage,
    error: vscode.window.showErrorMessage,
  }[level];
  const labels = Object.keys(actions);
  if (labels.length === 0 && message.length > ONE_LINE) labels.push('OK');
  void show(withoutLinks(message), ...labels).then((label) => label && actions[label]?.());
}

export function errorText(error: unknown): string {
  return worded(error, 'editor').message;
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
