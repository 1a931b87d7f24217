import * as vscode from 'vscode';
import { messageOf, TurnbackError } from '../checkpoints';
import type { Editor } from '../views/editor';
import { command, notify } from '../views/messages';
import { CALLED_BY_PROGRAMS, COMMANDS } from './command-table';

export function registerCommands(editor: Editor): vscode.Disposable {
  const registered = Object.entries(COMMANDS).map(([name, run]) =>
    vscode.commands.registerCommand(`turnback.${name}`, async (...args: never[]) => {
      try {
        return await run(editor, ...args);
      } catch (error) {
        editor.log.warn(`${name}:`, error);
        if (CALLED_BY_PROGRAMS.has(name) && args.length > 0) throw error;
        report(error);
        return undefined;
      }
    }),
  );
  return vscode.Disposable.from(...registered);
}

/** A failure is always shown, so that it is never taken for Cancel. */
function report(error: unknown): void {
  if (!(error instanceof TurnbackError) || !error.isRefusal)
    notify('error', messageOf(error), { 'Show Log': command('showLog') });
  else if (error.code === 'recording-off') notify('warning', error.message, { 'Turn On': command('turnRecordingOn') });
  else notify(error.code === 'not-found' || error.code === 'cancelled' ? 'info' : 'warning', error.message);
}
