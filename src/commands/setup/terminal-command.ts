import { chmodSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import type * as vscode from 'vscode';
import { quoteForShell } from '../../agents';
import { replaceFile } from '../../checkpoints';

/** Puts `turnback` on the PATH of the editor's terminals. It runs on the editor's own Node, so none need be installed. */
export function offerCommandInTerminals(extension: vscode.ExtensionContext): void {
  const directory = join(extension.globalStorageUri.fsPath, 'bin');
  const command = [process.execPath, extension.asAbsolutePath(join('dist', 'cli.js'))];
  const script = join(directory, 'turnback');
  replaceFile(script, `#!/bin/sh\nELECTRON_RUN_AS_NODE=1 exec ${command.map(quoteForShell).join(' ')} "$@"\n`);
  chmodSync(script, 0o755);
  if (process.platform === 'win32') {
    const quoted = command.map((path) => `"${path.replaceAll('%', '%%')}"`).join(' ');
    replaceFile(`${script}.cmd`, `@echo off\r\nsetlocal\r\nset ELECTRON_RUN_AS_NODE=1\r\n${quoted} %*\r\n`);
  }
  const variables = extension.environmentVariableCollection;
  variables.description = 'Adds the `turnback` command';
  variables.prepend('PATH', directory + delimiter);
}
