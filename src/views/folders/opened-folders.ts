import * as vscode from 'vscode';
import { markOpened } from '../../app';
import type { Connections } from '../connections';
import type { DataRemoval } from '../data-removal';
import type { FolderContext } from './folder-context';
import type { Folders } from './folders';

/**
 * Tells the hooks which folders the editor has open. That creates the data directory, so once it has been removed, this
 * waits until something else has made it again. A folder that cannot be marked is tried again at each change.
 */
export function markOpenedFolders(folders: Folders, connections: Connections, removal: DataRemoval): vscode.Disposable {
  const marked = new WeakSet<FolderContext>();
  const isWaiting = (folder: FolderContext): boolean =>
    !marked.has(folder) && vscode.workspace.getWorkspaceFolder(folder.uri)?.uri.path === folder.uri.path;
  const mark = (): void => {
    for (const folder of folders.all.filter(isWaiting)) {
      try {
        if (removal.hasHappened) return;
        markOpened(folder.store);
        marked.add(folder);
        removal.noteUse();
      } catch {
        // The folder's status says why.
      }
    }
  };
  mark();
  return vscode.Disposable.from(folders.onDidChange(mark), connections.onDidChange(mark));
}
