import { isAbsolute } from 'node:path';
import * as vscode from 'vscode';
import { namesIn } from '../checkpoints';

export async function askNewFolder(title: string, prompt: string, value: string): Promise<string | undefined> {
  return vscode.window.showInputBox({ title, prompt, value, validateInput: problemWith });
}

function problemWith(path: string): string | undefined {
  if (!isAbsolute(path)) return 'Give the whole path.';
  return namesIn(path).length > 0 ? 'This folder is not empty.' : undefined;
}
