// Which chats were branched from which. Titles come from the turns, so forgetting a chat leaves nothing of it here.
import {
  readHistory,
  storeWithHistoryOf,
  type BranchEvent,
  type DataDirectory,
  type History,
  type Operation,
  type Store,
  type Turn,
} from '../../checkpoints';
import { headline } from '../../system/text';

/** A fork or a rewind of the chat `from`, before the prompt of `turn`. */
export interface ChatBranch extends Pick<BranchEvent, 'at' | 'chat' | 'operation'> {
  kind: 'fork' | 'rewind';
  turn: number;
  from: string;
  title: string;
  /** The turns that the new chat begins with. */
  carried: Turn[];
  /** The original's turns that a rewind left behind. */
  rewound: number[];
  canRedo: boolean;
}

/** Oldest first. A rewind that was redone, or whose restore was undone, has no `rewound` turns. */
export function readBranches(store: Store, history = readHistory(store)): ChatBranch[] {
  const events = history.state.branches;
  const branches: ChatBranch[] = [];
  for (const [index, { kind, at, turn, source, chat, operation }] of events.entries()) {
    const turns = source ? turnsOf(store.data, source.store) : history.turns;
    const cut = turns.find(({ id, key }) => (source ? key === source.turnKey : id === turn));
    if (!cut || kind === 'redo') continue;
    const original = turns.filter((other) => other.chat === cut.chat);
    const parent = branches.find((branch) => branch.chat === cut.chat);
    const title = parent?.title ?? original[0]?.prompt ?? '';
    const next = events.slice(index + 1).find((later) => later.kind !== 'fork');
    const stands = kind === 'rewind' && next?.kind !== 'redo' && !isUndone(history, operation);
    const isLatest =
      !next &&
      !history.turns.some(({ startedAt }) => startedAt > at) &&
      (operation === undefined || history.operations.at(-1)?.id === operation);
    branches.push({
      kind,
      at,
      chat,
      operation,
      turn: cut.id,
      from: cut.chat,
      title: kind === 'fork' ? forkTitle(title) : title,
      carried: [...(parent?.carried ?? []), ...original.filter(({ id }) => id < cut.id)],
      rewound: stands
        ? original.filter(({ id, startedAt }) => id >= cut.id && startedAt <= at).map(({ id }) => id)
        : [],
      canRedo: stands && isLatest,
    });
  }
  return branches;
}

/** The rewind whose restore the operation is. */
export function rewindOf(store: Store, history: History, operation?: Operation): ChatBranch | undefined {
  const isOfOne = operation && history.state.branches.some((event) => event.operation === operation.id);
  return isOfOne ? readBranches(store, history).find((branch) => branch.operation === operation.id) : undefined;
}

export function chatTitle(store: Store, history: History, chat: string): string {
  return readBranches(store, history).find((branch) => branch.chat === chat)?.title ?? history.chat(chat).title;
}

/** The agent gives the new chat this name too. */
export function forkTitle(original: string): string {
  return `Fork of ${headline(original)}`;
}

function turnsOf(data: DataDirectory, storeId: string): Turn[] {
  const store = storeWithHistoryOf(data, storeId);
  return store ? readHistory(store).turns : [];
}

function isUndone(history: History, operation: number | undefined): boolean {
  const reversal =
    operation === undefined ? undefined : history.operations.findLast(({ reverses }) => reverses === operation);
  return reversal !== undefined && !isUndone(history, reversal.id);
}
