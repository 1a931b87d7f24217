import * as vscode from 'vscode';
import type { FileChange, Mark } from '../../app';
import { inWorker } from '../../worker';
import { DisposableOwner } from '../disposable-owner';
import { errorText, notify } from '../messages';
import { Refresher } from '../refresher';
import type { FolderContext } from './folder-context';

/** Not a hash, since each redraw asks for every file's key several times. */
export function fileKey({ path, beforeId = '', afterId = '' }: FileChange): string {
  return `${beforeId.slice(0, 16)} ${afterId.slice(0, 16)} ${path}`;
}

/** What the person has reviewed: the history's marks, and the changes to them that are on their way to the store. */
export class ReviewMarks extends DisposableOwner {
  /** By key; undefined for a mark that is being removed. A tick shows at once, though the store's lock may be taken. */
  private readonly unsaved = new Map<string, { mark?: Mark }>();
  private readonly saver = this.own(new Refresher(() => this.save()));
  private readonly changed = this.own(new vscode.EventEmitter<void>());
  readonly onDidChange = this.changed.event;

  constructor(private readonly folder: FolderContext) {
    super();
  }

  has(key: string): boolean {
    const unsaved = this.unsaved.get(key);
    return unsaved ? unsaved.mark !== undefined : this.folder.history.marks.has(key);
  }

  isReviewed(file: FileChange): boolean {
    return this.has(fileKey(file));
  }

  add(marks: Mark[]): void {
    for (const mark of marks) this.unsaved.set(mark.key, { mark });
    this.saveSoon();
  }

  remove(marks: Mark[]): void {
    for (const { key } of marks) this.unsaved.set(key, {});
    this.saveSoon();
  }

  /** For the folder to call when the history's marks have changed. */
  announce(): void {
    this.changed.fire();
  }

  private saveSoon(): void {
    this.announce();
    void this.saver.now();
  }

  private async save(): Promise<void> {
    const batch = [...this.unsaved];
    if (batch.length === 0) return;
    try {
      await inWorker('updateMarks', {
        store: this.folder.address,
        add: batch.flatMap(([, { mark }]) => mark ?? []),
        remove: batch.flatMap(([key, { mark }]) => (mark ? [] : key)),
      });
      await this.folder.reloadIfChanged();
    } catch (error) {
      notify('error', `What you reviewed was not saved. ${errorText(error)}`);
    }
    for (const [key, change] of batch) if (this.unsaved.get(key) === change) this.unsaved.delete(key);
    this.announce();
  }
}
