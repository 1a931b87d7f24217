import * as vscode from 'vscode';
import { timeOf, type FileChange } from '../../app';
import { parentOf } from '../../system/paths';
import { DisposableOwner } from '../disposable-owner';
import type { DiskEvent, DiskEvents } from '../folders/disk-events';
import type { Folders } from '../folders/folders';
import { errorText } from '../messages';
import { Refresher } from '../refresher';
import {
  firstEntry,
  isSameScope,
  leftToReview,
  loadChanges,
  stillExists,
  type FolderScope,
  type LoadedScope,
} from './folder-scope';
import { findNewestTurn, type NewestTurn } from './newest-turn';

/** What Changes shows. It follows the newest turn, but stays put while the person is reviewing. */
export class Review extends DisposableOwner {
  shown?: LoadedScope;
  /** Why the shown scope has no files, if it could not be read. */
  error?: string;
  newest?: NewestTurn;
  private wanted?: FolderScope;
  private wasChosen = false;
  /** The shown files and the folders above them, since an operation on many files brings an event for each. */
  private shownPaths = new Set<string>();
  private readonly refresher = this.own(new Refresher(() => this.load()));
  private readonly changed = this.own(new vscode.EventEmitter<void>());
  readonly onDidChange = this.changed.event;

  constructor(
    private readonly folders: Folders,
    disk: DiskEvents,
    private readonly hasOpenDiff: (viewed: FolderScope) => boolean,
    private readonly log: vscode.LogOutputChannel,
  ) {
    super();
    this.own(folders.onDidChange(() => void this.refresh()));
    this.own(folders.onDidChangeMarks(() => this.changed.fire()));
    this.own(disk.onDidChange((event) => this.dependsOn(event) && this.refresher.soon()));
    void this.refresh();
  }

  /** A later turn whose changes the shown scope does not hold. */
  get newer(): NewestTurn | undefined {
    const { shown, newest } = this;
    if (!shown || !newest || newest.loaded?.changes.files.length === 0) return undefined;
    if (shown.scope.kind !== 'turn' && shown.folder === newest.folder) return undefined;
    const first = firstEntry(shown);
    return newest.turn.startedAt > (first ? timeOf(first) : Infinity) ? newest : undefined;
  }

  refresh(): Promise<void> {
    return this.refresher.now();
  }

  /** With no scope, goes back to following the newest turn. */
  async show(viewed?: FolderScope): Promise<void> {
    this.wanted = viewed && { folder: viewed.folder, scope: viewed.scope };
    this.wasChosen = !!viewed && !isSameScope(viewed, this.newest);
    await vscode.window.withProgress({ location: { viewId: 'turnback.changes' } }, () => this.refresh());
  }

  /** A diff may still be open on a scope that is no longer shown. */
  async changesOf(viewed: FolderScope): Promise<LoadedScope> {
    return this.shown && isSameScope(this.shown, viewed) ? this.shown : loadChanges(viewed);
  }

  private async load(): Promise<void> {
    await this.folders.loaded;

    const newest = await findNewestTurn(this.folders.followed);
    const hasArrived = !isSameScope(newest, this.newest);
    this.newest = newest;
    const isGone = !this.wanted || !this.folders.listed.includes(this.wanted.folder) || !stillExists(this.wanted);
    if (isGone || (hasArrived && !this.isReviewing())) {
      this.wanted = newest && { folder: newest.folder, scope: newest.scope };
      this.wasChosen = false;
    }
    const { wanted } = this;
    let shown = isSameScope(wanted, newest) ? newest?.loaded : undefined;
    let error: string | undefined;
    try {
      shown ??= wanted && (await loadChanges(wanted));
    } catch (caught) {
      error = this.warn(caught);
      shown = wanted && { ...wanted, changes: { files: [], notes: [], live: true } };
    }
    // The person chose something else meanwhile, and its load comes next.
    if (wanted !== this.wanted) return;
    Object.assign(this, { shown, error });
    this.shownPaths = withFoldersAbove(shown?.changes.files ?? []);
    this.changed.fire();
  }

  private isReviewing(): boolean {
    const { shown } = this;
    if (!shown || !isSameScope(shown, this.wanted) || shown.scope.kind !== 'turn') return this.wasChosen;
    if (leftToReview(shown).length === 0) return false;
    const hasBegun = shown.changes.files.some((file) => shown.folder.marks.isReviewed(file));
    return this.wasChosen || hasBegun || this.hasOpenDiff(shown);
  }

  private dependsOn({ folder, path }: DiskEvent): boolean {
    if (folder.isTurnRunning) return true;
    if (folder !== this.shown?.folder) return false;
    return this.shown.changes.live || path === undefined || this.shownPaths.has(path);
  }

  private warn(error: unknown): string {
    this.log.warn('The changes could not be read.', error);
    return errorText(error);
  }
}

function withFoldersAbove(files: FileChange[]): Set<string> {
  const paths = new Set(files.flatMap(({ path, from }) => [path, from ?? path]));
  // A set's loop also visits what is added during it.
  for (const path of paths) paths.add(parentOf(path));
  return paths;
}
