import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { DisposableOwner } from './disposable-owner';

/** A row as plain data. */
export type ItemFields = Pick<vscode.TreeItem, keyof vscode.TreeItem>;

const POLL_MS = 25;
const LONGEST_REDRAW_MS = 5000;

/**
 * Makes a tree's items. The editor forgets a command's arguments as soon as a redraw begins, and drops a click that
 * comes before it ends. So each row gets a command with no arguments, which runs that of the selected row.
 */
export class TreeItems<Row> extends DisposableOwner {
  constructor(
    private readonly tree: vscode.TreeView<Row>,
    private readonly clickCommand: string,
    private readonly fieldsOf: (row: Row) => ItemFields,
  ) {
    super();
    this.own(vscode.commands.registerCommand(clickCommand, () => this.click()));
  }

  of(row: Row): vscode.TreeItem {
    const item = Object.assign(new vscode.TreeItem(''), this.fieldsOf(row));
    if (item.command?.arguments) item.command = { title: item.command.title, command: this.clickCommand };
    return item;
  }

  private async click(): Promise<void> {
    // The selection is empty during a redraw, and no event says when that is over.
    for (let waited = 0; this.tree.selection.length === 0 && waited < LONGEST_REDRAW_MS; waited += POLL_MS)
      await sleep(POLL_MS);
    const [row] = this.tree.selection;
    const command = row && this.fieldsOf(row).command;
    if (command) await vscode.commands.executeCommand(command.command, ...((command.arguments ?? []) as unknown[]));
  }
}
