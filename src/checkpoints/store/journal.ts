import fs from 'node:fs';
import { flushToDisk, namesIn, readRecord, remove, replaceFile } from '../files';
import type { Operation, Turn } from '../model';
import { lastTouched } from './activity';
import type { JournalEvent } from './events';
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
    remove(this.store.file(STORE_FILES.recent));
    replaceFile(this.store.file(STORE_FILES.journal), kept.map((line) => `${JSON.stringify(line)}\n`).join(''), {
      durable: true,
    });
    ({ history: this.recent, offset: this.offset } = replayRecent(this.store));
    this.saveRecent();
  }

  /** Adds another store's journal after this one's, with its turns and operations numbered on from here. */
  appendAll(other: Store): void {
    const { nextTurn, nextOperation } = this.recent.state;
    const shift = (id: number | undefined, next: number): number | undefined =>
      id === undefined ? undefined : id + next - 1;
    for (const line of readLines(other.file(STORE_FILES.journal), 0).lines) {
      if (line.type === 'operation') {
        const { operation } = line;
        const ids = {
          id: operation.id + nextOperation - 1,
          turn: shift(operation.turn, nextTurn),
          reverses: shift(operation.reverses, nextOperation),
        };
        this.append({ ...line, operation: { ...operation, ...ids } }, { at: line.at });
      } else if (line.type !== 'pruned')
        this.append('turn' in line ? { ...line, turn: line.turn + nextTurn - 1 } : line, { at: line.at });
    }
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
