import type * as vscode from 'vscode';

/** What a hook can know of the terminal that it runs in. */
export async function identifyTerminal(terminal: vscode.Terminal | undefined): Promise<{ id?: string; pid?: number }> {
  const options = terminal?.creationOptions;
  const id = (options && 'env' in options && options.env?.TURNBACK_TERMINAL) || undefined;
  return { id, pid: await terminal?.processId };
}
