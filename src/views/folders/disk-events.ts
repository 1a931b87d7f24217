import * as vscode from 'vscode';
import { DisposableOwner } from '../disposable-owner';
import type { FolderContext } from './folder-context';
import type { Folders } from './folders';
import { SaveReporter } from './saves';

export interface DiskEvent {
  folder: FolderContext;
  /** Missing when anything in the folder may have changed. */
  path?: string;
}

/** Tells when to look at the disk again. It only keeps views fresh: no checkpoint relies on it. */
export class DiskEvents extends DisposableOwner {
  private readonly changed = this.own(new vscode.EventEmitter<DiskEvent>());
  readonly onDidChange = this.changed.event;

  constructor(
    private readonly folders: Folders,
    log: vscode.LogOutputChannel,
  ) {
    super();
    this.own(new SaveReporter(folders, log));
    const watcher = this.own(vscode.workspace.createFileSystemWatcher('**'));
    for (const event of [watcher.onDidCreate, watcher.onDidChange, watcher.onDidDelete]) {
      this.own(event((uri) => this.fileChanged(uri)));
    }
    this.own(vscode.workspace.onDidSaveTextDocument(({ uri }) => this.fileChanged(uri)));
    this.own(vscode.workspace.onDidSaveNotebookDocument(({ uri }) => this.fileChanged(uri)));
    // Watchers miss excluded folders, and whatever happened before they were ready.
    let wasFocused = vscode.window.state.focused;
    this.own(
      vscode.window.onDidChangeWindowState(({ focused }) => {
        if (focused && !wasFocused) this.anythingChanged();
        wasFocused = focused;
      }),
    );
  }

  anythingChanged(): void {
    for (const folder of this.folders.all) this.changed.fire({ folder });
  }

  private fileChanged(uri: vscode.Uri): void {
    if (/\/\.git(\/|$)/.test(uri.path)) return;
    for (const folder of this.folders.all) {
      const path = folder.pathOf(uri);
      // Another folder may have taken its place.
      if (path === '') void this.folders.reload();
      else if (path !== undefined) this.changed.fire({ folder, path });
    }
  }
}
