import * as vscode from 'vscode';
import { mayBeInTurn } from '../../app';
import { readBytes, statOf } from '../../system/files';
import { inWorker } from '../../worker';
import { DisposableOwner } from '../disposable-owner';
import type { Folders } from './folders';

/** A larger file is only noted as saved, and reverting it asks first. */
const MOST_BYTES = 5 * 2 ** 20;

/** Reports each save with the file's bytes before and after, so that a running turn can tell the person's lines from the agent's. */
export class SaveReporter extends DisposableOwner {
  private readonly underway = new Map<string, { at: number; before: Contents }>();
  private reported = Promise.resolve();

  constructor(
    private readonly folders: Folders,
    private readonly log: vscode.LogOutputChannel,
  ) {
    super();
    const { workspace } = vscode;
    this.own(workspace.onWillSaveTextDocument(({ document }) => this.willSave(document.uri)));
    this.own(workspace.onWillSaveNotebookDocument(({ notebook }) => this.willSave(notebook.uri)));
    this.own(workspace.onDidSaveTextDocument(({ uri }) => this.didSave(uri)));
    this.own(workspace.onDidSaveNotebookDocument(({ uri }) => this.didSave(uri)));
  }

  private willSave(uri: vscode.Uri): void {
    if (this.folders.locate(uri)) this.underway.set(uri.toString(), { at: Date.now(), before: contentsOf(uri) });
  }

  private didSave(uri: vscode.Uri): void {
    const { at = Date.now(), before = 'unknown' } = this.underway.get(uri.toString()) ?? {};
    this.underway.delete(uri.toString());
    const after = contentsOf(uri);
    const contents = before === 'unknown' || after === 'unknown' || !after ? undefined : { before, after };
    for (const folder of this.folders.all) {
      const path = folder.pathOf(uri);
      if (!path || !mayBeInTurn(folder.store, at)) continue;
      // One at a time, since each save starts from the one before it.
      this.reported = this.reported
        .then(() => inWorker('recordSave', { store: folder.address, save: { path, at, contents } }))
        .catch((error: unknown) => this.log.warn('A save was not noted.', error));
    }
  }
}

/** Undefined where there is no file. */
type Contents = Buffer | undefined | 'unknown';

/** Read at once: by the time of a callback, the editor or the agent may have written again. */
function contentsOf({ fsPath }: vscode.Uri): Contents {
  try {
    return (statOf(fsPath)?.size ?? 0) > MOST_BYTES ? 'unknown' : readBytes(fsPath);
  } catch {
    return 'unknown';
  }
}
