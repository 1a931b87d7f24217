import { TurnbackError } from '../errors';
import type { Chat, CheckpointId, Operation, Turn, TurnOrigin, TurnRef } from '../model';
import { MANUAL, type JournalLine } from './events';

export interface HistoryState {
  turns: Turn[];
  operations: Operation[];
  archived: string[];
  /** Operations that undo can take back, and undos that redo can, each latest last. */
  done: number[];
  undone: number[];
  nextTurn: number;
  nextOperation: number;
  lastAt: number;
}

/** What the journal's lines add up to. */
export class History {
  constructor(
    readonly state: HistoryState = {
      turns: [],
      operations: [],
      archived: [],
      done: [],
      undone: [],
      nextTurn: 1,
      nextOperation: 1,
      lastAt: 0,
    },
  ) {}

  /** Oldest first, as are operations and chats. */
  get turns(): Turn[] {
    return this.state.turns;
  }

  get operations(): Operation[] {
    return this.state.operations;
  }

  get running(): Turn[] {
    return this.turns.filter((turn) => turn.state === 'running');
  }

  get chats(): Chat[] {
    const chats = new Map<string, Chat>();
    for (const turn of this.turns) {
      const { chat: id, agent, prompt: title } = turn;
      const chat = chats.get(id) ?? { id, agent, title, archived: this.state.archived.includes(id), turns: [] };
      chats.set(id, chat);
      chat.turns.push(turn);
    }
    return [...chats.values()];
  }

  /** The operation that an undo would take back. */
  get undoable(): Operation | undefined {
    return this.findOperation(this.state.done.at(-1));
  }

  /** The undo that a redo would take back. */
  get redoable(): Operation | undefined {
    return this.findOperation(this.state.undone.at(-1));
  }

  turn(ref: TurnRef): Turn {
    const turn = ref === 'last' ? this.turns.at(-1) : this.findTurn(ref);
    if (turn) return turn;
    const last = this.turns.at(-1);
    const problem = last
      ? `There is no turn ${ref} here. The latest is ${last.id}.`
      : 'No turn has been recorded in this folder.';
    throw new TurnbackError('not-found', problem);
  }

  /** Undefined when the reference is to a turn. */
  operation(ref: TurnRef): Operation | undefined {
    if (typeof ref !== 'string' || ref === 'last') return undefined;
    const operation = this.findOperation(Number(ref.slice('op:'.length)));
    if (!operation) throw new TurnbackError('not-found', `There is no ${ref} here.`);
    return operation;
  }

  chat(id: string): Chat {
    const chat = this.chats.find((candidate) => candidate.id === id);
    if (!chat) throw new TurnbackError('not-found', `There is no chat "${id}" in this folder.`);
    return chat;
  }

  /** Every checkpoint that the history still needs. */
  get checkpoints(): CheckpointId[] {
    return [
      ...new Set(
        [...this.turns, ...this.operations].flatMap(({ before, after }) => (after ? [before, after] : [before])),
      ),
    ];
  }

  /** A new history, with these lines added. This one stays as it is. */
  followedBy(lines: JournalLine[]): History {
    const named = new Set(lines.map((line) => ('turn' in line ? line.turn : undefined)));
    const { turns, operations, done, undone } = this.state;
    const next = new History({
      ...this.state,
      turns: turns.map((turn) => (named.has(turn.id) ? structuredClone(turn) : turn)),
      operations: [...operations],
      done: [...done],
      undone: [...undone],
    });
    for (const line of lines) {
      try {
        next.add(line);
      } catch {
        // A damaged line costs that line alone.
      }
    }
    return next;
  }

  add(line: JournalLine): void {
    const { state } = this;
    switch (line.type) {
      case 'start':
        this.addTurn({ ...newTurn(line.turn, line.origin, line.before, line.at), startedLate: line.late === true });
        state.undone = [];
        break;
      case 'checkpoint': {
        const turn = newTurn(line.turn, { chat: MANUAL, agent: MANUAL, prompt: line.name }, line.checkpoint, line.at);
        this.addTurn({ ...turn, kind: 'checkpoint', state: 'finished', after: turn.before, endedAt: line.at });
        break;
      }
      case 'write':
      case 'end':
      case 'resume': {
        const turn = this.findTurn(line.turn);
        if (turn) updateTurn(turn, line);
        break;
      }
      case 'operation':
        this.addOperation({ ...line.operation, at: line.at });
        break;
      case 'archive':
        state.archived = [
          ...state.archived.filter((chat) => chat !== line.chat),
          ...(line.archived ? [line.chat] : []),
        ];
        break;
      case 'pruned':
        Object.assign(state, {
          nextTurn: line.nextTurn,
          nextOperation: line.nextOperation,
          done: line.done,
          undone: line.undone,
        });
    }
    state.lastAt = Math.max(state.lastAt, line.at);
  }

  private addTurn(turn: Turn): void {
    this.turns.push(turn);
    this.state.nextTurn = turn.id + 1;
  }

  private addOperation(operation: Operation): void {
    const { state } = this;
    this.operations.push(operation);
    state.nextOperation = operation.id + 1;
    if (operation.kind === 'undo') {
      state.done.pop();
      state.undone.push(operation.id);
    } else {
      state.done.push(operation.id);
      state.undone = operation.kind === 'redo' ? state.undone.slice(0, -1) : [];
    }
  }

  private findTurn(id: TurnRef): Turn | undefined {
    return this.turns.findLast((turn) => turn.id === id);
  }

  private findOperation(id: number | undefined): Operation | undefined {
    return this.operations.findLast((operation) => operation.id === id);
  }
}

function newTurn(id: number, origin: TurnOrigin, before: CheckpointId, at: number): Turn {
  if (typeof origin.prompt !== 'string' || typeof before !== 'string') throw new Error('Not the start of a turn.');
  return {
    id,
    ...origin,
    kind: 'turn',
    state: 'running',
    startedAt: at,
    lastEventAt: at,
    before,
    files: 0,
    checkoutMoved: false,
    writes: [],
    outside: [],
    elsewhere: [],
    startedLate: false,
    closedLate: false,
    doubtful: [],
  };
}

function updateTurn(turn: Turn, line: Extract<JournalLine, { type: 'write' | 'end' | 'resume' }>): void {
  if (line.type !== 'end' || !line.ending.closedLate) turn.lastEventAt = line.at;
  if (line.type === 'end') {
    Object.assign(turn, line.ending, { endedAt: line.at });
  } else if (line.type === 'resume') {
    Object.assign(turn, { state: 'running', after: undefined, endedAt: undefined, failure: undefined });
  } else {
    turn.writes.push(...line.paths.map((path) => ({ path, at: line.at })));
    turn.outside = [...turn.outside, ...(line.saved ?? [])];
    turn.elsewhere.push(...(line.elsewhere ?? []));
    turn.before = line.before ?? turn.before;
  }
}
