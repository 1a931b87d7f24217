import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { isAnyAgentConnected, markOpened, type DataDirectory } from '../../app';
import { replaceFile } from '../../system/files';
import type { Connections } from '../connections';
import type { FolderContext } from './folder-context';
import type { Folders } from './folders';

/**
 * Tells the hooks which folders the editor has open. That creates the data directory, so once it has been removed, this
 * waits until something else has made it again. A folder that cannot be marked is tried again at each change.
 */
export function markOpenedFolders(
  data: DataDirectory,
  folders: Folders,
  connections: Connections,
  storage: vscode.Uri,
): vscode.Disposable {
  const proofOfUse = join(storage.fsPath, 'data-was-made');
  const marked = new WeakSet<FolderContext>();
  const isWaiting = (folder: FolderContext): boolean =>
    !marked.has(folder) && vscode.workspace.getWorkspaceFolder(folder.uri)?.uri.path === folder.uri.path;
  const wasRemoved = (): boolean => !existsSync(data.stores) && existsSync(proofOfUse) && !isAnyAgentConnected(data);
  const mark = (): void => {
    for (const folder of folders.all.filter(isWaiting)) {
      try {
        if (wasRemoved()) return;
        markOpened(folder.store);
        marked.add(folder);
        if (!existsSync(proofOfUse)) replaceFile(proofOfUse, '');
      } catch {
        // The folder's status says why.
      }
    }
  };
  mark();
  return vscode.Disposable.from(folders.onDidChange(mark), connections.onDidChange(mark));
}
