import * as vscode from 'vscode';
import { count } from '../../checkpoints';
import { DisposableOwner } from '../disposable-owner';
import type { FolderContext } from '../folders/folder-context';
import type { Folders } from '../folders/folders';
import { setContext } from '../messages';
import {
  baseTurn,
  isSameComparison,
  leftToReview,
  markFor,
  savedByPerson,
  scopeName,
  type ComparedFile,
  type LoadedComparison,
} from '../review/comparison';
import type { Review } from '../review/review';
import { joinParts, turnTitle } from '../text/labels';
import { treeItem } from '../tree-item';
import { changesItem } from './changes-items';
import { asTree, type ChangesNode, type FileNode } from './changes-nodes';

type Layout = 'list' | 'tree';

export class ChangesView extends DisposableOwner implements vscode.TreeDataProvider<ChangesNode> {
  private roots: ChangesNode[] = [];
  private files: FileNode[] = [];
  private fingerprint = '';
  private readonly changed = this.own(new vscode.EventEmitter<undefined>());
  readonly onDidChangeTreeData = this.changed.event;
  private readonly tree: vscode.TreeView<ChangesNode>;

  constructor(
    private readonly review: Review,
    private readonly folders: Folders,
    private readonly memento: vscode.Memento,
  ) {
    super();
    this.tree = this.own(
      vscode.window.createTreeView('turnback.changes', {
        treeDataProvider: this,
        canSelectMany: true,
        manageCheckboxStateManually: true,
      }),
    );
    this.own(this.tree.onDidChangeCheckboxState(({ items }) => items.forEach(([node, state]) => tick(node, state))));
    this.own(review.onDidChange(() => this.render()));
  }

  get isVisible(): boolean {
    return this.tree.visible;
  }

  get selection(): readonly ChangesNode[] {
    return this.tree.selection;
  }

  getTreeItem(node: ChangesNode): vscode.TreeItem {
    return treeItem(changesItem(node));
  }

  getChildren(node?: ChangesNode): ChangesNode[] {
    if (!node) return this.roots;
    return node.row === 'directory' ? node.children : [];
  }

  getParent(node: ChangesNode): ChangesNode | undefined {
    return 'parent' in node ? node.parent : undefined;
  }

  async setLayout(layout: Layout): Promise<void> {
    await this.memento.update('changesLayout', layout);
    this.render();
  }

  /** Selects the file's row, unless that would pull a hidden view into sight. */
  async select(target: ComparedFile, focus: boolean): Promise<void> {
    const node = this.files.find(({ file }) => file.path === target.file.path);
    if (node && this.tree.visible && isSameComparison(node, target)) await this.tree.reveal(node, { focus });
  }

  private render(): void {
    const { shown } = this.review;
    const layout = this.memento.get<Layout>('changesLayout', 'list');
    this.replaceRows(this.rowsAboveFiles(), shown ? fileNodes(shown) : [], layout);
    const left = shown ? leftToReview(shown).length : 0;
    this.tree.badge = { value: left, tooltip: `${count(left, 'file')} to review` };
    this.tree.description = shown && this.describe(shown);
    this.tree.message = shown && promptOf(shown);
    setContext('loaded', true);
    setContext('layout', layout);
    setContext('scope', shown?.scope.kind);
    setContext('exact', shown?.scope.exact === true);
    setContext('hasChanges', this.files.length > 0);
    setContext('folderCount', this.folders.all.length);
  }

  private rowsAboveFiles(): ChangesNode[] {
    const { shown, newer, error } = this.review;
    const problems = [...this.folders.problems, ...(error ? [error] : [])];
    return [
      ...problems.map((message): ChangesNode => ({ row: 'error', message })),
      ...this.folders.all.flatMap((folder) => noteNodes(folder, folder === shown?.folder ? shown : undefined)),
      ...(newer ? [{ row: 'newer' as const, newer }] : []),
      ...(shown ? operationNodes(shown.folder) : []),
      ...(shown && !error ? [{ row: 'summary' as const, shown }] : []),
    ];
  }

  /** A redraw closes a hover and can swallow a click, so equal rows are left as they are. */
  private replaceRows(above: ChangesNode[], files: FileNode[], layout: Layout): void {
    const rows = files.map(({ folder, file, savedByPerson }) => [file, savedByPerson, folder.marks.isReviewed(file)]);
    const items = above.map((node) => ({ ...changesItem(node), command: undefined }));
    const fingerprint = JSON.stringify([layout, files[0] && changesItem(files[0]).id, items, rows]);
    if (fingerprint === this.fingerprint) return;
    this.fingerprint = fingerprint;
    this.files = files;
    this.roots = [...above, ...(layout === 'tree' ? asTree(files) : files)];
    this.changed.fire(undefined);
  }

  private describe(shown: LoadedComparison): string {
    const { folder, scope } = shown;
    const isRunning = scope.kind === 'turn' && baseTurn(shown)?.state === 'running';
    return joinParts(
      this.folders.all.length > 1 && folder.name,
      scopeName(scope),
      isRunning && 'running',
      scope.exact && 'with commits',
    );
  }
}

function promptOf(shown: LoadedComparison): string | undefined {
  const turn = baseTurn(shown);
  return turn?.prompt ? turnTitle(turn, 140) : undefined;
}

function fileNodes(shown: LoadedComparison): FileNode[] {
  const { folder, scope } = shown;
  const saved = savedByPerson(shown);
  return shown.changes.files.map((file) => ({ row: 'file', folder, scope, file, savedByPerson: saved.has(file.path) }));
}

function noteNodes(folder: FolderContext, shown?: LoadedComparison): ChangesNode[] {
  const notes = new Map([...folder.status.notes, ...(shown?.changes.notes ?? [])].map((note) => [note.message, note]));
  return [...notes.values()].map((note) => ({ row: 'note', folder, note }));
}

/** The latest operation, until a new turn makes it old news. */
function operationNodes(folder: FolderContext): ChangesNode[] {
  const { operations, turns, undoable, redoable } = folder.history;
  const operation = operations.at(-1);
  if (!operation || operation.at < (turns.findLast((turn) => turn.files > 0)?.startedAt ?? 0)) return [];
  const offers = operation === redoable ? 'redo' : operation === undoable ? 'undo' : undefined;
  return offers ? [{ row: 'operation', folder, operation, offers }] : [];
}

function tick(node: ChangesNode, state: vscode.TreeItemCheckboxState): void {
  if (node.row !== 'file') return;
  node.folder.marks[state === vscode.TreeItemCheckboxState.Checked ? 'add' : 'remove']([markFor(node, node.file)]);
}
