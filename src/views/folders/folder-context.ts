import { basename } from 'node:path';
import * as vscode from 'vscode';
import {
  folderStatus,
  History,
  loadHistory,
  messageOf,
  relativeTo,
  STORE_FILES,
  watchStore,
  type FolderStatus,
  type Store,
} from '../../checkpoints';
import { DisposableOwner } from '../disposable-owner';
import { Refresher } from '../refresher';
import { ReviewMarks } from './review-marks';

/** One recorded folder as this window knows it, kept in step with its store. */
export class FolderContext extends DisposableOwner {
  history = new History();
  status: FolderStatus = { recording: 'on', removed: false, notes: [] };
  /** Kept, since each file event asks and the answer takes a pass over the history. */
  isTurnRunning = false;
  /** Until then, the history is empty. */
  readonly loaded: Promise<void>;
  isLoaded = false;
  readonly marks: ReviewMarks;
  private readonly refresher = this.own(new Refresher(() => this.load()));
  private readonly changed = this.own(new vscode.EventEmitter<void>());
  readonly onDidChange = this.changed.event;

  constructor(
    readonly store: Store,
    /** Where the editor sees the folder, which may be through a link. */
    readonly uri: vscode.Uri,
    readonly name = basename(store.folder),
  ) {
    super();
    this.marks = this.own(new ReviewMarks(store));
    this.own(watchStore(store, () => void this.reload()));
    // A fork writes no line in the journal.
    const branches = new vscode.RelativePattern(vscode.Uri.file(store.directory), STORE_FILES.branches);
    const watcher = this.own(vscode.workspace.createFileSystemWatcher(branches));
    for (const event of [watcher.onDidCreate, watcher.onDidChange]) this.own(event(() => this.reload()));
    this.loaded = this.reload();
  }

  reload(): Promise<void> {
    return this.refresher.now();
  }

  fileUri(path: string): vscode.Uri {
    return vscode.Uri.joinPath(this.uri, path);
  }

  /** Touches no disk, since it runs for each file event. */
  pathOf(uri: vscode.Uri): string | undefined {
    if (uri.scheme !== 'file') return undefined;
    return relativeTo(this.uri.fsPath, uri.fsPath) ?? relativeTo(this.store.folder, uri.fsPath);
  }

  private async load(): Promise<void> {
    try {
      this.history = await loadHistory(this.store);
      this.isTurnRunning = this.history.running.length > 0;
      this.status = folderStatus(this.store);
    } catch (error) {
      const message = messageOf(error);
      const notes = [{ kind: 'recording-failed' as const, message, paths: [] }];
      this.status = { ...this.status, failure: { at: Date.now(), message }, notes };
    }
    this.isLoaded = true;
    this.changed.fire();
  }
}
