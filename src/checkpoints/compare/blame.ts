import { paced } from '../../system/pacer';
import { decodePath } from '../../system/paths';
import { withReader } from '../access/access';
import type { Entry } from '../git/entry';
import type { History } from '../journal/history';
import { readHistory } from '../journal/journal';
import { LineAuthors } from '../lines/blame';
import { plainLines } from '../lines/follow';
import type { Turn } from '../model/history';
import { lastRecordedIn, spanOf } from '../model/points';
import { Checkpoint } from '../session/checkpoint';
import type { Session } from '../session/session';
import { isAbandoned } from '../store/activity';
import type { Store } from '../store/store';
import { fileHistory, type FileEvent } from './file-history';
import { linesIn, linesOnDisk } from './file-lines';
import { rangeOf } from './range';
import { compareRange } from './scopes';

// Which turn last wrote each line of a file.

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
    return origin && { ...origin, step: await stepThatWrote(session, history.turn(origin.turn), origin) };
  });
}

async function blame(
  session: Session,
  history: History,
  { path, text }: BlameTarget,
): Promise<LineAuthors<LineOrigin>> {
  const now = text === undefined ? await linesOnDisk(session, path) : (plainLines(Buffer.from(text)) ?? []);
  const blamed = new LineAuthors<LineOrigin>();
  const seen = new Map<string, Pick<LineAuthors<LineOrigin>, 'lines' | 'authors'>>();
  let current: string | undefined;
  const advance = async (
    entry: Entry | undefined,
    turn?: Omit<LineOrigin, 'index'>,
    bringsBack = false,
  ): Promise<void> => {
    if (entry?.oid === current) return;
    // A whole version comes back as it was, as from a stash or a switch back.
    const known = entry && !turn ? seen.get(entry.oid) : undefined;
    blamed.advance(known?.lines ?? (await linesIn(session, entry)), (index) => turn && { ...turn, index }, {
      bringsBack,
    });
    if (known) blamed.authors = known.authors;
    current = entry?.oid;
    if (current) remember(seen, current, blamed);
  };

  let lastEnd = 0;
  for (const event of await fileHistory(session, history, path)) {
    const { before, base, after } = await sidesOf(session, history, event);
    await advance(before);
    if (event.turn) {
      await advance(base, undefined, event.turn.checkoutMoved);
      // Of turns that ran at once, the later to end began without the lines of the other.
      await advance(after, { turn: event.turn.id, path: event.path }, event.startedAt < lastEnd);
    } else await advance(after, undefined, true);
    lastEnd = event.endedAt;
  }
  const known = [...seen.values()].findLast(
    ({ lines }) => lines.length === now.length && lines.every((line, i) => line === now[i]),
  );
  // What a running turn has changed since its last step is its own.
  const running = history.running.findLast((turn) => !isAbandoned(turn) && !turn.savedByPerson.includes(path));
  const isTyped = text !== undefined;
  blamed.advance(now, (index) => (running && !isTyped ? { turn: running.id, path, index } : undefined));
  if (known) blamed.authors = known.authors;
  return blamed;
}

const MOST_VERSIONS_KEPT = 20;

function remember<Version>(seen: Map<string, Version>, oid: string, version: Version): void {
  seen.delete(oid);
  seen.set(oid, { ...version });
  const [oldest = ''] = seen.keys();
  if (seen.size > MOST_VERSIONS_KEPT) seen.delete(oldest);
}

/** `base` is `before` with all that is not the turn's own work: pulls, the person's saves and other chats' files. */
async function sidesOf(
  session: Session,
  history: History,
  event: FileEvent,
): Promise<Record<'before' | 'base' | 'after', Entry | undefined>> {
  const { turn, from, path } = event;
  const before = await (await Checkpoint.load(session, event.before)).entry(from);
  const after = await (await Checkpoint.load(session, event.after)).entry(path);
  if (!turn || !mayHoldOthersWork(history, turn)) return { before, base: before, after };
  const span = spanOf(turn);
  const range = rangeOf({ ...span, end: lastRecordedIn(span) });
  const { changes } = await compareRange(session, history, range, { withCommits: true });
  const own = changes.find((change) => change.path === from);
  return { before, base: own ? own.before : after, after };
}

function mayHoldOthersWork({ turns }: History, turn: Turn): boolean {
  const overlaps = ({ chat, startedAt, endedAt = Infinity }: Turn): boolean =>
    chat !== turn.chat && startedAt < (turn.endedAt ?? Infinity) && endedAt > turn.startedAt;
  return turn.checkoutMoved || turn.state === 'running' || turn.saves.length > 0 || turns.some(overlaps);
}

async function stepThatWrote(session: Session, turn: Turn, { path, index }: LineOrigin): Promise<number | undefined> {
  const blamed = new LineAuthors<number>();
  let current: string | undefined;
  await paced([{ after: turn.before, number: undefined }, ...turn.steps], async ({ after, number }) => {
    const entry = await (await Checkpoint.load(session, after)).entry(path);
    // A line that a stash took away and a pop brought back is still that of the step which wrote it.
    if (entry?.oid !== current) blamed.advance(await linesIn(session, entry), () => number, { bringsBack: true });
    current = entry?.oid;
  });
  return blamed.authors[index];
}
