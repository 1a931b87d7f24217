import * as vscode from 'vscode';
import { realPathOf, statOf } from '../../system/files';
import { DisposableOwner } from '../disposable-owner';

/** How each file stood when the typing in it began. The editor tells that a save would conflict only by failing it. */
export class UnsavedBases extends DisposableOwner {
  private readonly stamps = new Map<string, string>();

  constructor() {
    super();
    const { workspace } = vscode;
    this.own(workspace.onDidChangeTextDocument(({ document }) => this.note(document)));
    for (const event of [workspace.onDidSaveTextDocument, workspace.onDidCloseTextDocument])
      this.own(event(({ uri }) => this.stamps.delete(uri.fsPath)));
  }

  hasChanged({ fsPath }: vscode.Uri): boolean {
    const began = this.stamps.get(fsPath);
    return began !== undefined && began !== stampOf(fsPath);
  }

  private note({ uri, isDirty }: vscode.TextDocument): void {
    if (uri.scheme !== 'file') return;
    if (!isDirty) this.stamps.delete(uri.fsPath);
    else if (!this.stamps.has(uri.fsPath)) this.stamps.set(uri.fsPath, stampOf(uri.fsPath));
  }
}

function stampOf(path: string): string {
  const stat = statOf(realPathOf(path));
  return `${stat?.mtimeMs} ${stat?.size}`;
}
