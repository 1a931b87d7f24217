import * as vscode from 'vscode';
import { listStores, markOpened, storeAt, type DataDirectory, type Store } from '../../app';
import { relativeTo } from '../../system/paths';
import { DisposableOwner } from '../disposable-owner';
import { errorText } from '../messages';
import { Refresher } from '../refresher';
import { FolderContext } from './folder-context';

interface Found {
  store: Store;
  uri: vscode.Uri;
  name: string;
  isWorkspaceFolder: boolean;
}

/** One context for each workspace folder, and for each known folder inside one. */
export class Folders extends DisposableOwner {
  all: FolderContext[] = [];
  /** Why a workspace folder has no context, such as its being the home folder. */
  problems: string[] = [];
  private readonly changed = this.own(new vscode.EventEmitter<void>());
  private readonly marked = this.own(new vscode.EventEmitter<void>());
  private readonly opened = this.own(new vscode.EventEmitter<FolderContext>());
  /** The list of folders changed, or one's history or status. */
  readonly onDidChange = this.changed.event;
  readonly onDidChangeMarks = this.marked.event;
  readonly onDidOpen = this.opened.event;

  constructor(private readonly data: DataDirectory) {
    super();
    const rescanner = this.own(new Refresher(() => this.rescan()));
    this.own(vscode.workspace.onDidChangeWorkspaceFolders(() => this.rescan()));
    this.own({ dispose: () => this.all.forEach((folder) => folder.dispose()) });
    this.rescan();
    const stores = new vscode.RelativePattern(vscode.Uri.file(data.stores), '*');
    const watcher = this.own(vscode.workspace.createFileSystemWatcher(stores, false, true, true));
    this.own(watcher.onDidCreate(() => rescanner.soon()));
  }

  /** The innermost folder that holds the file. */
  locate(uri: vscode.Uri): { folder: FolderContext; path: string } | undefined {
    const holders = this.all.flatMap((folder) => {
      const path = folder.pathOf(uri);
      return path === undefined ? [] : [{ folder, path }];
    });
    return holders.sort((a, b) => a.path.length - b.path.length)[0];
  }

  withStore(id: string): FolderContext | undefined {
    return this.all.find((folder) => folder.store.id === id);
  }

  /** Resolves once each folder's history has been read. */
  get loaded(): Promise<unknown> {
    return Promise.all(this.all.map((folder) => folder.loaded));
  }

  async reload(): Promise<void> {
    this.rescan();
    await Promise.all(this.all.map((folder) => folder.reload()));
  }

  private rescan(): void {
    const before = this.all;
    this.problems = [];
    const opened: FolderContext[] = [];
    this.all = this.find().map(({ store, uri, name, isWorkspaceFolder }) => {
      const existing = before.find((folder) => folder.store.id === store.id && folder.uri.path === uri.path);
      if (existing) return existing;
      if (isWorkspaceFolder) this.attempt(() => markOpened(store));
      const folder = new FolderContext(store, uri, name);
      folder.onDidChange(() => this.changed.fire());
      folder.marks.onDidChange(() => this.marked.fire());
      opened.push(folder);
      return folder;
    });
    for (const folder of before) if (!this.all.includes(folder)) folder.dispose();
    for (const folder of opened) this.opened.fire(folder);
    this.changed.fire();
  }

  private find(): Found[] {
    const found = new Map<string, Found>();
    for (const { uri, name } of vscode.workspace.workspaceFolders ?? []) {
      const store = uri.scheme === 'file' ? this.attempt(() => storeAt(this.data, uri.fsPath)) : undefined;
      if (store) found.set(store.id, { store, uri, name, isWorkspaceFolder: true });
    }
    const roots = [...found.values()];
    for (const store of this.attempt(() => listStores(this.data)) ?? []) {
      for (const root of roots) {
        const path = relativeTo(root.store.folder, store.folder);
        if (!path || found.has(store.id) || store.isRemoved) continue;
        const uri = vscode.Uri.joinPath(root.uri, path);
        found.set(store.id, { store, uri, name: `${root.name}/${path}`, isWorkspaceFolder: false });
      }
    }
    return [...found.values()];
  }

  /** One folder's fault must not take the others with it. */
  private attempt<T>(work: () => T): T | undefined {
    try {
      return work();
    } catch (error) {
      this.problems.push(errorText(error));
      return undefined;
    }
  }
}
