import fs from 'node:fs';
import { flushToDisk, namesIn, readRecord, remove, replaceFile } from '../files';
import type { Operation, Turn } from '../model';
import { lastTouched } from './activity';
import type { JournalEvent, JournalLine } from './events';
import { History, type HistoryState } from './history';
import { replayInSlices, replayJournal } from './history-cache';
import { readLines, sizeOf } from './journal-lines';
import { STORE_FILES } from './layout';
import type { Store } from './store';

const RECENT_ROWS = 20;

/** The end of the history as of a place in the journal. It can always be made again from the journal. */
interface Recent {
  offset: number;
  state: HistoryState;
}

/** What is added to the numbers of a history that comes to follow another. */
export interface Shift {
  turns: number;
  operations: number;
}

export function readHistory(store: Store): History {
  store.checkFormat();
  return withLatestEvents(store, replayJournal(store.file(STORE_FILES.journal)));
}

/** `readHistory`, for a thread that has other work to do. */
export async function loadHistory(store: Store): Promise<History> {
  store.checkFormat();
  await replayInSlices(store.file(STORE_FILES.journal));
  return readHistory(store);
}

/** What a hook needs, at a cost that does not grow with the history. */
export function readRecent(store: Store): { running: Turn[]; operations: Operation[] } {
  const { running, operations } = replayRecent(store).history;
  return { running, operations };
}

/** The journal, for the holder of the store's lock. */
export class Journal {
  /** The running turns, and the last few turns and operations. */
  recent: History;
  private offset: number;

  constructor(private readonly store: Store) {
    ({ history: this.recent, offset: this.offset } = replayRecent(store));
  }

  append(event: JournalEvent, { durable = false, at = Date.now() } = {}): void {
    const file = this.store.file(STORE_FILES.journal);
    const line = { ...event, at: Math.max(at, this.recent.state.lastAt + 1) };
    const size = sizeOf(file);
    // A line that a crash cut short must neither swallow this one nor come to count.
    const text = `${size > this.offset ? '!\n' : ''}${JSON.stringify(line)}\n`;
    try {
      fs.appendFileSync(file, text);
      if (durable) flushToDisk(file);
    } catch (error) {
      if (sizeOf(file) > size) fs.truncateSync(file, size);
      throw error;
    }
    this.offset = size + Buffer.byteLength(text);
    this.recent.add(line);
    this.saveRecent();
  }

  /** Drops turns and operations, prompts and pictures too. Their numbers are never used again. */
  drop(turns: Set<number>, operations: Set<number>): void {
    const { lines } = readLines(this.store.file(STORE_FILES.journal), 0);
    const { state } = readHistory(this.store);
    const chats = new Set(state.turns.filter((turn) => !turns.has(turn.id)).map((turn) => turn.chat));
    const kept = lines.filter((line) => {
      if (line.type === 'operation') return !operations.has(line.operation.id);
      return line.type === 'archive' ? chats.has(line.chat) : 'turn' in line && !turns.has(line.turn);
    });
    const remaining = (ids: number[]): number[] => ids.filter((id) => !operations.has(id));
    const { nextTurn, nextOperation, lastAt } = state;
    kept.push({
      type: 'pruned',
      nextTurn,
      nextOperation,
      done: remaining(state.done),
      undone: remaining(state.undone),
      at: lastAt + 1,
    });
    for (const name of namesIn(this.store.file(STORE_FILES.previews)))
      if (turns.has(parseInt(name))) remove(this.store.file(STORE_FILES.previews, name));
    this.rewrite(kept);
  }

  /** Puts another store's journal before this one's, which is numbered on from it. Undefined if that adds nothing. */
  prepend(earlier: Store): Shift | undefined {
    const { lines } = readLines(earlier.file(STORE_FILES.journal), 0);
    const own = readLines(this.store.file(STORE_FILES.journal), 0).lines;
    if (lines.length === 0 || JSON.stringify(lines[0]) === JSON.stringify(own[0])) return undefined;
    const { state } = new History().followedBy(lines);
    const shift = { turns: state.nextTurn - 1, operations: state.nextOperation - 1 };
    let at = state.lastAt;
    for (const line of own) lines.push({ ...shifted(line, shift, state), at: (at = Math.max(line.at, at + 1)) });
    this.rewrite(lines);
    return shift;
  }

  private rewrite(lines: JournalLine[]): void {
    const text = lines.map((line) => `${JSON.stringify(line)}\n`).join('');
    remove(this.store.file(STORE_FILES.recent));
    replaceFile(this.store.file(STORE_FILES.journal), text, { durable: true });
    ({ history: this.recent, offset: this.offset } = replayRecent(this.store));
    this.saveRecent();
  }

  private saveRecent(): void {
    const recent: Recent = { offset: this.offset, state: trimmed(this.recent.state) };
    try {
      replaceFile(this.store.file(STORE_FILES.recent), JSON.stringify(recent));
    } catch {
      // The line is in the journal, where the next reader finds it.
    }
  }
}

function shifted(event: JournalEvent, { turns, operations }: Shift, earlier: HistoryState): JournalEvent {
  if (event.type === 'operation') {
    const { id, turn, reverses } = event.operation;
    const ids = { id: id + operations, turn: turn && turn + turns, reverses: reverses && reverses + operations };
    return { ...event, operation: { ...event.operation, ...ids } };
  }
  if (event.type !== 'pruned') return 'turn' in event ? { ...event, turn: event.turn + turns } : event;
  return {
    type: 'pruned',
    nextTurn: event.nextTurn + turns,
    nextOperation: event.nextOperation + operations,
    done: [...earlier.done, ...event.done.map((id) => id + operations)],
    undone: event.undone.map((id) => id + operations),
  };
}

function trimmed(state: HistoryState): HistoryState {
  const last = new Set([...state.turns].sort((a, b) => (a.endedAt ?? 0) - (b.endedAt ?? 0)).slice(-RECENT_ROWS));
  const turns = state.turns.filter((turn) => turn.state === 'running' || last.has(turn));
  return {
    ...state,
    turns: turns.map((turn) => (turn.state === 'running' ? turn : { ...turn, prompt: turn.prompt.slice(0, 200) })),
    operations: state.operations.slice(-RECENT_ROWS),
    done: [],
    undone: [],
    archived: [],
  };
}

function replayRecent(store: Store): { history: History; offset: number } {
  const recent = readRecord<Recent>(store.file(STORE_FILES.recent), 'offset', 'state');
  const usable = recent && recent.offset <= sizeOf(store.file(STORE_FILES.journal));
  const { lines, offset } = readLines(store.file(STORE_FILES.journal), usable ? recent.offset : 0);
  const history = new History(usable ? recent.state : undefined).followedBy(lines);
  return { history: withLatestEvents(store, history), offset };
}

/** Most of a running turn's events only touch a file, and add no line. */
function withLatestEvents(store: Store, { state }: History): History {
  const turns = state.turns.map((turn) =>
    turn.state === 'running'
      ? { ...turn, lastEventAt: Math.max(turn.lastEventAt, lastTouched(store, turn.chat)) }
      : turn,
  );
  return new History({ ...state, turns });
}
