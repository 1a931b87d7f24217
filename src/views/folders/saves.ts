import { isUtf8 } from 'node:buffer';
import * as vscode from 'vscode';
import { isAgentWriting, mayBeInTurn } from '../../app';
import { readBytes, statOf } from '../../system/files';
import { decodeText, encodeText, encodingOf } from '../../system/text';
import { inWorker } from '../../worker';
import { DisposableOwner } from '../disposable-owner';
import type { FolderContext } from './folder-context';
import type { Folders } from './folders';

/** A larger file is only noted as saved, and reverting it asks first. */
const MOST_BYTES = 5 * 2 ** 20;

/** Undefined where there is no file. */
type Contents = Buffer | undefined | 'unknown';

interface Underway {
  at: number;
  before: Contents;
  /** Of the text, as the save began. */
  version?: number;
  /** The folders in which it is the person's save. */
  folders: FolderContext[];
}

/** Reports each save with the file's bytes before and after, so that a running turn can tell the person's lines from the agent's. */
export class SaveReporter extends DisposableOwner {
  private readonly underway = new Map<string, Underway>();
  private reported = Promise.resolve();

  constructor(
    private readonly folders: Folders,
    private readonly log: vscode.LogOutputChannel,
  ) {
    super();
    const { workspace } = vscode;
    this.own(workspace.onWillSaveTextDocument(({ document }) => this.willSave(document.uri, document.version)));
    this.own(workspace.onWillSaveNotebookDocument(({ notebook }) => this.willSave(notebook.uri)));
    this.own(workspace.onDidSaveTextDocument((document) => this.didSave(document.uri, document)));
    this.own(workspace.onDidSaveNotebookDocument(({ uri }) => this.didSave(uri)));
  }

  private willSave(uri: vscode.Uri, version?: number): void {
    const folders = this.foldersOf(uri);
    this.underway.set(uri.toString(), { at: Date.now(), before: folders[0] && contentsOf(uri), version, folders });
  }

  /** Save Without Formatting announces nothing beforehand. */
  private didSave(uri: vscode.Uri, document?: vscode.TextDocument): void {
    const key = uri.toString();
    const { at, before, version, folders } = this.underway.get(key) ?? {
      at: Date.now(),
      before: 'unknown',
      folders: this.foldersOf(uri),
    };
    this.underway.delete(key);
    for (const folder of folders.filter(({ store }) => mayBeInTurn(store, at))) {
      // Text that was typed during the save may not be in it, and here `isDirty` is false even then.
      const after = savedContents(uri, document?.version === version ? document : undefined);
      const contents = before === 'unknown' || after === 'unknown' || !after ? undefined : { before, after };
      const save = { path: folder.pathOf(uri) ?? '', at, contents };
      // One at a time, since each save starts from the one before it.
      this.reported = this.reported
        .then(() => inWorker('recordSave', { store: folder.address, save }))
        .catch((error: unknown) => this.log.warn('A save was not noted.', error));
    }
  }

  private foldersOf(uri: vscode.Uri): FolderContext[] {
    return this.folders.listed.filter((folder) => {
      const path = folder.pathOf(uri);
      return !!path && !isAgentWriting(folder.store, path);
    });
  }
}

/** What the editor wrote. The agent may have written again by now, so the editor's own text wins where it is the saved one. */
function savedContents(uri: vscode.Uri, document?: vscode.TextDocument): Contents {
  const bytes = contentsOf(uri);
  if (!document || !bytes || bytes === 'unknown') return bytes;
  const [encoding, onDisk, text] = [encodingOf(bytes), decodeText(bytes), document.getText()];
  // The editor does not say in which encoding it wrote, and a file in a legacy one reads as another text here.
  if (onDisk === text || (encoding === 'utf-8' && !isUtf8(bytes))) return bytes;
  const mark = bytes.subarray(0, bytes.length - encodeText(onDisk, encoding).length);
  return Buffer.concat([mark, encodeText(text, encoding)]);
}

/** Read at once: by the time of a callback, the editor or the agent may have written again. */
function contentsOf({ fsPath }: vscode.Uri): Contents {
  try {
    return (statOf(fsPath)?.size ?? 0) > MOST_BYTES ? 'unknown' : readBytes(fsPath);
  } catch {
    return 'unknown';
  }
}
