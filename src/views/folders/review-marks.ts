import { existsSync } from 'node:fs';
import * as vscode from 'vscode';
import { readRecord, replaceFile, STORE_FILES, type FileChange, type Store } from '../../checkpoints';
import { DisposableOwner } from '../disposable-owner';

/** A reviewed file or a kept hunk. `key` stands for its content, so a mark stops applying once that changes. */
export interface Mark {
  key: string;
  path: string;
  /** The newest turn whose work the person was looking at. */
  turn: number;
}

interface MarksRecord {
  marks: Mark[];
  /** Files that the person saved in the editor while a turn ran. */
  saved: { turn: number; path: string }[];
  /** The latest restore whose marks have been cleared. */
  clearedUpTo: number;
}

const FILE = STORE_FILES.review;
const KEPT_ENTRIES = 20_000;

/** Not a hash, since each redraw asks for every file's key several times. */
export function fileKey({ path, beforeId = '', afterId = '' }: FileChange): string {
  return `${beforeId.slice(0, 16)} ${afterId.slice(0, 16)} ${path}`;
}

/** What the person has reviewed. It lives in the store, so that all windows agree. */
export class ReviewMarks extends DisposableOwner {
  private record: MarksRecord = { marks: [], saved: [], clearedUpTo: 0 };
  private keys = new Set<string>();
  private readonly changed = this.own(new vscode.EventEmitter<void>());
  readonly onDidChange = this.changed.event;

  constructor(private readonly store: Store) {
    super();
    const pattern = new vscode.RelativePattern(vscode.Uri.file(store.directory), FILE);
    const watcher = this.own(vscode.workspace.createFileSystemWatcher(pattern));
    for (const event of [watcher.onDidCreate, watcher.onDidChange]) this.own(event(() => this.adopt(this.read())));
    this.adopt(this.read());
  }

  get clearedUpTo(): number {
    return this.record.clearedUpTo;
  }

  has(key: string): boolean {
    return this.keys.has(key);
  }

  isReviewed(file: FileChange): boolean {
    return this.has(fileKey(file));
  }

  savedDuring(turns: (turn: number) => boolean): Set<string> {
    return new Set(this.record.saved.filter(({ turn }) => turns(turn)).map(({ path }) => path));
  }

  add(marks: Mark[]): void {
    this.update((record) => ({ marks: [...without(record.marks, marks), ...marks].slice(-KEPT_ENTRIES) }));
  }

  remove(marks: Mark[]): void {
    this.update((record) => ({ marks: without(record.marks, marks) }));
  }

  clearRewound(operation: number, fromTurn: number, paths: Set<string>): void {
    const isRewound = (mark: Mark): boolean => mark.turn >= fromTurn && paths.has(mark.path);
    this.update(({ marks }) => ({ marks: marks.filter((mark) => !isRewound(mark)), clearedUpTo: operation }));
  }

  noteSave(turn: number, path: string): void {
    if (this.record.saved.some((save) => save.turn === turn && save.path === path)) return;
    this.update(({ saved }) => ({ saved: [...saved, { turn, path }].slice(-KEPT_ENTRIES) }));
  }

  /** Starts from the file, which another window may just have written. */
  private update(change: (record: MarksRecord) => Partial<MarksRecord>): void {
    const current = this.read();
    const next = { ...current, ...change(current) };
    if (existsSync(this.store.directory)) replaceFile(this.store.file(FILE), JSON.stringify(next));
    this.adopt(next);
  }

  private read(): MarksRecord {
    const record = readRecord<MarksRecord>(this.store.file(FILE), 'marks', 'saved', 'clearedUpTo');
    const isUsable = record && Array.isArray(record.marks) && Array.isArray(record.saved);
    return isUsable ? record : { marks: [], saved: [], clearedUpTo: 0 };
  }

  private adopt(record: MarksRecord): void {
    if (JSON.stringify(record) === JSON.stringify(this.record)) return;
    this.record = record;
    this.keys = new Set(record.marks.map((mark) => mark.key));
    this.changed.fire();
  }
}

function without(marks: Mark[], unwanted: Mark[]): Mark[] {
  const keys = new Set(unwanted.map((mark) => mark.key));
  return marks.filter((mark) => !keys.has(mark.key));
}
