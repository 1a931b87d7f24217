import * as vscode from 'vscode';

/** A row as plain data. */
export type ItemFields = Pick<vscode.TreeItem, keyof vscode.TreeItem>;

export function treeItem(fields: ItemFields): vscode.TreeItem {
  return Object.assign(new vscode.TreeItem(''), fields);
}
