// One file's unreviewed work, read into lines. Its name and its mode are each reviewed as a line of their own.
import { isLink, isUsual, sameEntry, type Entry } from '../../git/entry';
import { DamagedObject } from '../../git/object-format';
import { diffLines, type LineDiff } from '../../lines/hunks';
import { joinLines, linesOf, MAX_LINEWISE_BYTES } from '../../lines/lines';
import { acceptHunks, disownHunks, reopenHunks, waitingHunks } from '../../lines/pending/accept';
import { followEdit, type Author } from '../../lines/pending/follow';
import {
  isMixed,
  markMixed,
  ownersIn,
  pendingOf,
  textsOf,
  unowned,
  type Line,
  type Owner,
  type Pending,
} from '../../lines/pending/pending';
import type { Memory } from '../../lines/pending/pieces';
import type { Session } from '../../session/session';
import type { Change } from '../comparison';

/** A file that differs from the baseline. For a rename, `before` is the accepted file at `from`. */
export interface PendingFile extends Pick<Change, 'path' | 'from' | 'before' | 'after'> {
  /** Each once, the usual one first. */
  owners: Owner[];
  /** By part, for the baseline's side and the present one. Missing where there is one owner. */
  runs?: Record<Part, [base: Run[], now: Run[]]>;
}

/** Lines with one owner, given by its place in `owners`. */
type Run = [start: number, length: number, owner: number];

const PARTS = ['name', 'mode', 'content'] as const;
type Part = (typeof PARTS)[number];

/** No line of text begins like this. */
const TOKEN = '\0\0';

export class OpenFile {
  private readonly parts: Record<Part, Pending>;

  private constructor(
    private readonly session: Session,
    private file: PendingFile,
    private readonly memory: Memory,
    private readonly entries: Entry[],
    /** By id. Missing when some version cannot be compared by line: each is then one line, its id. */
    private readonly lines: Map<string, string[]> | undefined,
  ) {
    const { path, from = path, before, after, owners, runs } = file;
    const usual = owners[0] ?? { turn: 0 };
    const read = (part: Part): Pending => {
      const [base = [], now = []] = part === 'content' && !lines ? [] : (runs?.[part] ?? []);
      const [old, present] = [this.textOf(part, from, before), this.textOf(part, path, after)];
      const whole = part === 'content' && !lines ? owners.find(({ mixed }) => mixed) : undefined;
      return pendingOf(withOwners(old, base, owners), withOwners(present, now, owners), whole ?? usual);
    };
    this.parts = { name: read('name'), mode: read('mode'), content: read('content') };
  }

  /** `others` are the versions that it will be compared with. */
  static async open(
    session: Session,
    file: PendingFile,
    memory: Memory,
    others: (Entry | undefined)[],
  ): Promise<OpenFile> {
    const entries = [file.after, file.before, ...others].filter((entry) => entry !== undefined);
    return new OpenFile(session, file, memory, entries, await linesOfAll(session, entries));
  }

  follow(path: string, entry: Entry | undefined, author: Author): void {
    const wasCreated = !this.file.before && this.file.after !== undefined;
    for (const part of PARTS) {
      // A name or a mode is set whole, so nothing of an agent's is left in one that the person has set.
      const by = part !== 'content' && author === 'person' ? 'replay' : author;
      this.update(part, followEdit(this.parts[part], this.textOf(part, path, entry), by, this.memory));
    }
    // What an agent deleted from a file needs no review once someone else has deleted the file.
    if (!entry && this.parts.mode.base.length === 0) this.parts.content = { base: [], now: [], hunks: [] };
    // Taking back a new file would take the person's lines too, wherever in it they are.
    if (wasCreated && author === 'person' && entry?.oid !== this.file.after?.oid)
      this.update('content', markMixed(this.content));
    this.file = { ...this.file, path, after: entry };
  }

  /** `hunks` count from 1. The change's name and mode are kept with the last of them. */
  accept(change: Change, hunks?: number[]): void {
    this.update('content', acceptHunks(this.content, this.shown('content', change, hunks), this.memory));
    if (hunks && this.waitingIn(change).hunks.length > 0) return;
    for (const part of ['name', 'mode'] as const)
      this.update(part, acceptHunks(this.parts[part], this.shown(part, change), this.memory));
  }

  /** For a save that was taken for the agent's. What it typed over the agent's lines stays, as the person's. */
  disown(save: Change): void {
    if (this.lines && save.before)
      this.update('content', disownHunks(this.content, this.shown('content', save), this.memory));
    else if (!save.before) this.accept(save);
    else this.update('content', markMixed(this.content));
  }

  reopen(change: Change, owner: Owner, onlyKept: boolean, hunks?: number[]): void {
    const isWhole = !hunks || !change.before || !change.after;
    for (const part of isWhole ? PARTS : (['content'] as const)) {
      const shown = this.shown(part, change, hunks);
      this.update(
        part,
        reopenHunks(this.parts[part], shown, this.memory, owner, onlyKept && this.memory.kept.length > 0),
      );
    }
  }

  /** The numbers of the change's hunks that hold unreviewed lines, and whether its name or mode is unreviewed. */
  waitingIn(change: Change): { hunks: number[]; isOtherwiseWaiting: boolean } {
    const waiting = (part: Part): boolean[] => waitingHunks(this.parts[part], this.shown(part, change));
    return {
      hunks: waiting('content').flatMap((isWaiting, i) => (isWaiting ? i + 1 : [])),
      isOtherwiseWaiting: [...waiting('name'), ...waiting('mode')].includes(true),
    };
  }

  /** Its own hunks, each with the turns that wrote it. */
  get content(): Pending {
    return this.parts.content;
  }

  get isLinewise(): boolean {
    return this.lines !== undefined;
  }

  /** The numbers of its own hunks that the person has had a hand in. */
  get mixedHunks(): number[] {
    return this.content.hunks.flatMap((hunk, i) => (isMixed(this.content, hunk) ? i + 1 : []));
  }

  /** Undefined once nothing is left to review. */
  close(): PendingFile | undefined {
    const { path, after } = this.file;
    const before = this.accepted();
    const name = this.parts.name.base[0]?.text.slice(TOKEN.length) ?? path;
    const from = before && name !== path ? name : undefined;
    if (from === undefined && sameEntry(before, after)) return undefined;
    const all = [...PARTS].reverse().flatMap((part) => ownersIn(this.parts[part]));
    const owners = [...new Map(all.map((owner) => [keyOf(owner), owner])).values()];
    const places = new Map(owners.map((owner, i) => [keyOf(owner), i]));
    const runsIn = (part: Part): [Run[], Run[]] => [
      runsOf(this.parts[part].base, places),
      runsOf(this.parts[part].now, places),
    ];
    const runs =
      owners.length > 1 ? { name: runsIn('name'), mode: runsIn('mode'), content: runsIn('content') } : undefined;
    return { path, from, before, after, owners: owners.length > 0 ? owners : this.file.owners, runs };
  }

  private accepted(): Entry | undefined {
    const [mode, content] = [this.parts.mode.base[0]?.text, textsOf(this.parts.content.base)];
    if (mode === undefined && content.length === 0) return undefined;
    const like = this.entries.find((entry) => modeOf(entry) === mode) ?? this.entries[0];
    if (!like) return undefined;
    if (this.lines) return { ...like, oid: this.session.objects.write('blob', joinLines(ended(content))) };
    const whole = this.entries.find(({ oid }) => TOKEN + oid === content[0]);
    return whole && (isLink(whole) === isLink(like) ? { ...like, oid: whole.oid } : whole);
  }

  /** A part that is a single value has one accepted value too: the present one, if that is among them. */
  private update(part: Part, pending: Pending): void {
    const { base, now } = pending;
    const isSingle = part !== 'content' || !this.lines;
    if (!isSingle || base.length < 2) this.parts[part] = pending;
    else {
      const chosen = base.find(({ text }) => text === now[0]?.text) ?? base.at(-1);
      this.parts[part] = pendingOf(chosen ? [chosen] : [], now, ownersIn(pending)[0] ?? { turn: 0 });
    }
  }

  private shown(part: Part, { path, from = path, before, after }: Change, numbers?: number[]): LineDiff {
    const [old, now] = [this.textOf(part, from, before), this.textOf(part, path, after)];
    const chosen = numbers && part === 'content' ? new Set(numbers) : undefined;
    return { before: old, after: now, hunks: diffLines(old, now).filter((_, i) => chosen?.has(i + 1) ?? true) };
  }

  private textOf(part: Part, path: string, entry: Entry | undefined): string[] {
    if (part === 'name') return [TOKEN + path];
    if (!entry) return [];
    return part === 'mode' ? [modeOf(entry)] : (this.lines?.get(entry.oid) ?? [TOKEN + entry.oid]);
  }
}

/** Usual bits are not always recorded, so they make no difference here. */
function modeOf({ mode, permissions }: Entry): string {
  return `${TOKEN}\0${mode} ${permissions === undefined || isUsual(permissions) ? '' : permissions}`;
}

/** A version that has been forgotten or damaged has no lines either. */
async function linesOfAll({ objects }: Session, entries: Entry[]): Promise<Map<string, string[]> | undefined> {
  if (entries.some(isLink)) return undefined;
  const found = new Map<string, string[]>();
  for (const oid of new Set(entries.map((entry) => entry.oid))) {
    const bytes = await objects.readUpTo(oid, MAX_LINEWISE_BYTES).catch((error: unknown) => {
      if (!(error instanceof DamagedObject)) throw error;
    });
    const lines = bytes ? linesOf(bytes) : undefined;
    if (!lines) return undefined;
    found.set(oid, lines);
  }
  return found;
}

/** A last line with no line end must not run into one that was accepted after it. */
function ended(lines: string[]): string[] {
  const lineEnd = /\r\0\n\0$|\n\0$|\0\r\0\n$|\0\n$|\r\n$|[\n\r]$/;
  const isOpen = (line: string, i: number): boolean => i < lines.length - 1 && !lineEnd.test(line.slice(-4));
  if (!lines.some(isOpen)) return lines;
  const usual = lines.map((line) => lineEnd.exec(line.slice(-4))?.[0]).find(Boolean) ?? '\n';
  return lines.map((line, i) => (isOpen(line, i) ? line + usual : line));
}

function keyOf({ turn, mixed }: Owner): string {
  return `${turn} ${mixed ?? ''}`;
}

function withOwners(texts: string[], runs: Run[], owners: Owner[]): Line[] {
  const lines = unowned(texts);
  for (const [start, length, owner] of runs)
    for (const line of lines.slice(start, start + length)) line.owner = owners[owner];
  return lines;
}

function runsOf(lines: Line[], places: Map<string, number>): Run[] {
  const runs: Run[] = [];
  lines.forEach(({ owner }, at) => {
    const [place, last] = [owner && places.get(keyOf(owner)), runs.at(-1)];
    if (place === undefined) return;
    if (last?.[2] === place && last[0] + last[1] === at) last[1]++;
    else runs.push([at, 1, place]);
  });
  return runs;
}
