import { decodePath } from '../../system/paths';
import { withReader } from '../access/access';
import type { Entry } from '../git/entry';
import type { History } from '../journal/history';
import { readHistory } from '../journal/journal';
import { LineAuthors, type Returning } from '../lines/blame';
import { plainLines } from '../lines/follow';
import type { Step, Turn } from '../model/history';
import { Checkpoint } from '../session/checkpoint';
import type { Session } from '../session/session';
import { isAbandoned } from '../store/activity';
import type { Store } from '../store/store';
import { fileHistory, nameAtLastCheckpoint, type FileEvent } from './file-history';
import { linesIn, linesOnDisk } from './file-lines';
import { claimsOf, endOf, firstStartsOf, ownChangeIn } from './file-writers';
import { stepVersions } from './step-versions';

// Which turn last wrote each line of a file.

const MOST_VERSIONS_KEPT = 20;

export interface BlamedLine {
  text: string;
  /** Missing for a line that no turn wrote. */
  turn?: number;
}

export interface LineOrigin {
  turn: number;
  /** Missing in a turn with no steps. */
  step?: number;
  /** The file's name then, and the line's index as the turn left it. */
  path: string;
  index: number;
}

interface Author extends LineOrigin {
  /** Holds against the turns that began before `until`. Of two claims, the earlier wins. */
  claim?: { at: number; until: number };
}

type AuthorOf = (index: number) => Author | undefined;

/** `text` stands in for the file on disk, as for an editor with unsaved changes. */
export interface BlameTarget {
  path: string;
  text?: string;
}

export function blameFile(store: Store, target: BlameTarget): Promise<BlamedLine[]> {
  return withReader(store, async (session) => {
    const { lines, authors } = await blame(session, readHistory(store), target);
    return lines.map((line, i) => ({ text: decodePath(Buffer.from(line, 'latin1')), turn: authors[i]?.turn }));
  });
}

/** `index` counts from 0. */
export function blameLine(store: Store, target: BlameTarget, index: number): Promise<LineOrigin | undefined> {
  return withReader(store, async (session) => {
    const history = readHistory(store);
    const origin = (await blame(session, history, target)).authors[index];
    if (!origin) return undefined;
    const steps = await stepsBehindLines(session, history.turn(origin.turn), origin.path);
    return { turn: origin.turn, step: steps[origin.index]?.number, path: origin.path, index: origin.index };
  });
}

async function blame(session: Session, history: History, { path, text }: BlameTarget): Promise<LineAuthors<Author>> {
  const now = text === undefined ? await linesOnDisk(session, path) : (plainLines(Buffer.from(text)) ?? []);
  const trail = new Trail(session);
  let lastEnd = 0;
  const events = await fileHistory(session, history, path);
  const firstStarts = firstStartsOf(events);
  for (const [i, event] of events.entries()) {
    await follow(trail, history, event, (firstStarts[i] ?? Infinity) < lastEnd);
    lastEnd = Math.max(lastEnd, endOf(event));
  }

  // What a running turn has changed since it began, or since its last step, is its own.
  const running = history.running.findLast((turn) => !isAbandoned(turn) && !turn.savedByPerson.includes(path));
  const start = running && (await Checkpoint.load(session, running.before));
  const writer = text === undefined && (await start?.knows(path)) ? running : undefined;
  if (writer && start && writer.startedAt >= lastEnd) {
    trail.settle();
    await trail.goTo(await start.entry(await nameAtLastCheckpoint(session, writer.before, path)));
  }
  return trail.end(now, (index) => writer && { turn: writer.id, path, index });
}

/** Of turns that ran at once, the later to end began without the lines of the other, and so `bringsBack` those. */
async function follow(trail: Trail, history: History, event: FileEvent, bringsBack: boolean): Promise<void> {
  const { turn, path, startedAt } = event;
  const { before, base, after, isContested } = await ownChangeIn(trail.session, history, event);
  if (!bringsBack) trail.settle();
  trail.isContested ||= isContested;
  await trail.goTo(before, undefined, { bringsBack });
  if (!turn) return trail.goTo(after, undefined, { bringsBack: true });

  // The steps correct `base`, which misses a save under a new name and takes in work that someone else committed.
  const isUnsure = event.from === path ? base?.oid !== before?.oid : turn.saves.length > 0;
  const steps = isContested || isUnsure ? await stepsBehindLines(trail.session, turn, path) : undefined;
  const claimOf = claimsOf(turn);
  const authorOf: AuthorOf = (index) => {
    if (steps?.[index]?.by === 'person') return undefined;
    const claim = { at: steps ? claimOf(steps[index]) : 0, until: endOf(event) };
    return { turn: turn.id, path, index, claim };
  };
  const rank = ({ claim }: Partial<Author> = {}): number => (claim && claim.until > startedAt ? claim.at : Infinity);
  await trail.goTo(base, undefined, { bringsBack: bringsBack || turn.checkoutMoved });
  await trail.goTo(after, authorOf, { bringsBack, outranks: (author, old) => rank(author) < rank(old) });
  if (isUnsure) trail.fillIn((index) => (steps?.[index]?.by === 'file' ? authorOf(index) : undefined));
}

/** A file's way through its versions. A whole version that comes back, as from a stash, has its old authors. */
class Trail {
  /** While turns run at once, a version's authors may yet change, so it is not remembered. */
  isContested = false;
  private readonly blamed = new LineAuthors<Author>();
  private readonly seen = new Map<string, Pick<LineAuthors<Author>, 'lines' | 'authors'>>();
  private current?: string;

  constructor(readonly session: Session) {}

  async goTo(entry?: Entry, authorOf?: AuthorOf, returning?: Returning<Author>): Promise<void> {
    if (entry?.oid === this.current) return;
    const known = entry && !authorOf ? this.seen.get(entry.oid) : undefined;
    this.blamed.advance(known?.lines ?? (await linesIn(this.session, entry)), (index) => authorOf?.(index), returning);
    if (known) this.blamed.authors = known.authors;
    this.current = entry?.oid;
    if (!this.isContested) this.settle();
  }

  /** Gives an author to lines that have none. */
  fillIn(authorOf: AuthorOf): void {
    this.blamed.authors = this.blamed.authors.map((author, index) => author ?? authorOf(index));
    if (!this.isContested) this.settle();
  }

  settle(): void {
    this.isContested = false;
    if (!this.current) return;
    const { lines, authors } = this.blamed;
    this.seen.delete(this.current);
    this.seen.set(this.current, { lines, authors });
    const [oldest = ''] = this.seen.keys();
    if (this.seen.size > MOST_VERSIONS_KEPT) this.seen.delete(oldest);
  }

  end(now: string[], authorOf: AuthorOf): LineAuthors<Author> {
    const known = [...this.seen.values()].findLast(
      ({ lines }) => lines.length === now.length && lines.every((line, i) => line === now[i]),
    );
    this.blamed.advance(now, authorOf, { bringsBack: this.isContested });
    if (known) this.blamed.authors = known.authors;
    return this.blamed;
  }
}

/** For each line that the turn left in the file, the step that wrote it. */
async function stepsBehindLines(session: Session, turn: Turn, path: string): Promise<(Step | undefined)[]> {
  const blamed = new LineAuthors<Step>();
  // A line that a stash took away and a pop brought back is still that of the step which wrote it.
  for (const { entry, step } of await stepVersions(session, turn, path))
    blamed.advance(await linesIn(session, entry), () => step, { bringsBack: true });
  return blamed.authors;
}
