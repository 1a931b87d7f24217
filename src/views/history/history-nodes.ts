import type { Chat, History, Operation, Turn } from '../../checkpoints';
import type { FolderContext } from '../folders/folder-context';

/** A row of History. Commands get these as arguments. */
export type HistoryNode =
  | { row: 'folder'; folder: FolderContext; children: HistoryNode[] }
  | { row: 'operation'; folder: FolderContext; operation: Operation }
  | { row: 'more'; list: string; remaining: number }
  | ChatNode
  | TurnNode;

export interface ChatNode {
  row: 'chat';
  folder: FolderContext;
  chat: Chat;
  isOpen: boolean;
  children: HistoryNode[];
}

export interface TurnNode {
  row: 'turn';
  folder: FolderContext;
  turn: Turn;
}

export interface HistoryFilter {
  /** Missing when every turn is wanted. */
  matches?: (turn: Turn) => boolean;
  withArchived: boolean;
}

const OPEN_CHATS = 3;

/** Chats by their latest row. An operation sits in the chat of its turn, or between the chats if it has none. */
export function historyNodes(folder: FolderContext, { matches, withArchived }: HistoryFilter): HistoryNode[] {
  const { history } = folder;
  const operations = operationsByTurn(history);
  const rowsOf = (turn: number | undefined): HistoryNode[] =>
    (operations.get(turn) ?? []).map((operation) => ({ row: 'operation', folder, operation }));
  const chats = history.chats
    .filter((chat) => withArchived || !chat.archived)
    .map((chat): ChatNode => {
      const turns = matches ? chat.turns.filter(matches) : chat.turns;
      const rows = turns.flatMap((turn): HistoryNode[] => [{ row: 'turn', folder, turn }, ...rowsOf(turn.id)]);
      return { row: 'chat', folder, chat, isOpen: false, children: newestFirst(rows) };
    })
    .filter(({ children }) => children.length > 0);
  for (const chat of newestFirst(chats).slice(0, OPEN_CHATS)) chat.isOpen = true;
  return newestFirst([...chats, ...(matches ? [] : rowsOf(undefined))]);
}

/** An undo or redo goes where the operation that it takes back went. */
function operationsByTurn({ operations, turns }: History): Map<number | undefined, Operation[]> {
  const known = new Set(turns.map(({ id }) => id));
  const turnOf = new Map<number | undefined, number | undefined>();
  const grouped = new Map<number | undefined, Operation[]>();
  for (const operation of operations) {
    const named = operation.turn ?? turnOf.get(operation.reverses);
    const turn = named !== undefined && known.has(named) ? named : undefined;
    turnOf.set(operation.id, turn);
    if (!grouped.get(turn)?.push(operation)) grouped.set(turn, [operation]);
  }
  return grouped;
}

function newestFirst<Node extends HistoryNode>(nodes: Node[]): Node[] {
  return nodes.sort((a, b) => timeOf(b) - timeOf(a));
}

function timeOf(node: HistoryNode | undefined): number {
  if (node?.row === 'chat') return timeOf(node.children[0]);
  if (node?.row === 'turn') return node.turn.startedAt;
  return node?.row === 'operation' ? node.operation.at : 0;
}
