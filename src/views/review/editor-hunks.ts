import * as vscode from 'vscode';
import type { TypedHunk, WaitingHunk, WaitingText } from '../../app';
import { inWorker } from '../../worker';
import { DisposableOwner } from '../disposable-owner';
import type { FolderContext } from '../folders/folder-context';
import type { Folders } from '../folders/folders';
import { Refresher } from '../refresher';
import type { Review } from './review';

/** An unreviewed hunk as it lies in a document's present text. */
export interface EditorHunk extends Omit<TypedHunk, 'sources'> {
  /** The file's hunks that it came from. */
  sources: WaitingHunk[];
}

export interface EditorFile {
  folder: FolderContext;
  path: string;
  hunks: EditorHunk[];
  /** False if the file is in an encoding that its old text could not be read in. */
  isExact: boolean;
}

interface Reading {
  saved: Promise<WaitingText | undefined>;
  /** Keys of hunks that have been kept since. */
  kept: Set<string>;
  typed?: { version: number; hunks: Promise<TypedHunk[]> };
}

/** The unreviewed hunks of ordinary documents. The worker does all comparing, so typing never waits for it. */
export class EditorHunks extends DisposableOwner {
  private readings = new WeakMap<vscode.TextDocument, Reading>();
  private readonly afterTyping = this.own(new Refresher(() => this.changed.fire()));
  private readonly changed = this.own(new vscode.EventEmitter<void>());
  readonly onDidChange = this.changed.event;

  constructor(
    private readonly folders: Folders,
    private readonly review: Review,
  ) {
    super();
    this.own(
      review.onDidLoad(() => {
        this.readings = new WeakMap();
        this.changed.fire();
      }),
    );
    this.own(
      vscode.workspace.onDidChangeTextDocument(
        ({ document }) => this.readings.has(document) && this.afterTyping.soon(),
      ),
    );
  }

  /** For the text that the document has when this resolves. Undefined if nothing waits in it. */
  async of(document: vscode.TextDocument): Promise<EditorFile | undefined> {
    for (;;) {
      const { folder, path } = this.locate(document.uri) ?? {};
      if (!folder || path === undefined || !folder.waiting.has(path)) return undefined;
      const reading = this.readings.get(document) ?? {
        saved: this.review.keeps.idle.then(() => inWorker('waitingTextOf', { store: folder.address, path })),
        kept: new Set(),
      };
      this.readings.set(document, reading);
      const saved = await reading.saved;
      if (!saved) return undefined;
      const { version } = document;
      if (reading.typed?.version !== version)
        reading.typed = { version, hunks: inWorker('waitingHunksIn', { ...saved, text: document.getText() }) };
      const typed = await reading.typed.hunks;
      if (document.version !== version || this.readings.get(document) !== reading) continue;
      const hunks = typed
        .map((hunk) => {
          const sources = hunk.sources
            .flatMap((at) => saved.hunks[at] ?? [])
            .filter(({ key }) => !reading.kept.has(key));
          return { ...hunk, sources, isMixed: hunk.isMixed || sources.some(({ isMixed }) => isMixed) };
        })
        .filter(({ sources }) => sources.length > 0);
      return { folder, path, hunks, isExact: !saved.before.includes('\uFFFD') };
    }
  }

  /** Shows at once, and is stored in the background. */
  keep(document: vscode.TextDocument, { folder, path, hunks }: EditorFile, hunk: EditorHunk): void {
    const keys = hunk.sources.map(({ key }) => key);
    for (const key of keys) this.readings.get(document)?.kept.add(key);
    if (hunks.length === 1 && !document.isDirty) folder.waiting.drop([path]);
    void this.review.keeps.add({ folder, scope: { kind: 'unreviewed' }, files: [{ path, hunks: keys }] });
    this.changed.fire();
  }

  /** A worktree may lie beside the window's folders. */
  locate(uri: vscode.Uri): { folder: FolderContext; path: string } | undefined {
    const beside = this.folders.followed.flatMap((folder) => {
      const path = folder.pathOf(uri);
      return path !== undefined && folder.waiting.has(path) ? { folder, path } : [];
    });
    return beside[0] ?? this.folders.locate(uri);
  }
}

/** The line that a hunk is shown at. Lines that were deleted at the very end have none of their own. */
export function lineOf({ afterStart }: { afterStart: number }, document: vscode.TextDocument): number {
  return Math.min(afterStart, document.lineCount - 1);
}

export function holdsLine(
  hunk: { afterStart: number; afterLines: number },
  line: number,
  document: vscode.TextDocument,
): boolean {
  const start = lineOf(hunk, document);
  return line >= start && line < start + Math.max(1, hunk.afterLines);
}
