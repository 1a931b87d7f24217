import type { Chat, History, Operation, Turn } from '../../checkpoints';
import type { ChatBranch } from '../agent-facts';
import type { FolderContext } from '../folders/folder-context';

/** A row of History. Commands get these as arguments. */
export type HistoryNode =
  | { row: 'folder'; folder: FolderContext; children: HistoryNode[] }
  | { row: 'operation'; folder: FolderContext; operation: Operation }
  | { row: 'more'; list: string; remaining: number }
  /** A turn that a fork began with. Its checkpoints belong to the original chat. */
  | { row: 'carried'; turn: Turn }
  | RewindNode
  | ChatNode
  | TurnNode;

export interface ChatNode {
  row: 'chat';
  folder: FolderContext;
  chat: Chat;
  isOpen: boolean;
  branchedAt?: number;
  children: HistoryNode[];
}

export interface TurnNode {
  row: 'turn';
  folder: FolderContext;
  turn: Turn;
  isRewound?: boolean;
}

export interface RewindNode {
  row: 'rewind';
  folder: FolderContext;
  branch: ChatBranch;
}

export interface HistoryFilter {
  /** Missing when every turn is wanted. */
  matches?: (turn: Turn) => boolean;
  withArchived: boolean;
}

const OPEN_CHATS = 3;

/** Chats by their latest row. An operation sits in the chat of its turn, or between the chats if it has none. */
export function historyNodes(
  folder: FolderContext,
  branches: ChatBranch[],
  { matches, withArchived }: HistoryFilter,
): HistoryNode[] {
  const operations = operationsByTurn(folder.history);
  const rewinds = branches.filter((branch) => branch.rewound.length > 0);
  const rewound = new Set(rewinds.flatMap((branch) => branch.rewound));
  const rowsOf = (turn: number | undefined): HistoryNode[] => [
    ...rewinds
      .filter((branch) => branch.turn === turn)
      .map((branch): HistoryNode => ({ row: 'rewind', folder, branch })),
    ...(operations.get(turn) ?? [])
      .filter(({ id }) => !rewinds.some((branch) => branch.operation === id))
      .map((operation): HistoryNode => ({ row: 'operation', folder, operation })),
  ];
  const chats = chatsWithBranches(folder.history, branches)
    .filter((chat) => withArchived || !chat.archived)
    .map((chat): ChatNode => {
      const branch = branches.find((candidate) => candidate.chat === chat.id);
      const rows = [
        ...(branch?.carried ?? []).filter(matches ?? Boolean).map((turn): HistoryNode => ({ row: 'carried', turn })),
        ...chat.turns
          .filter(matches ?? Boolean)
          .flatMap((turn): HistoryNode[] => [
            { row: 'turn', folder, turn, isRewound: rewound.has(turn.id) },
            ...rowsOf(turn.id),
          ]),
      ];
      const titled = { ...chat, title: branch?.title ?? chat.title };
      return { row: 'chat', folder, chat: titled, isOpen: false, branchedAt: branch?.at, children: newestFirst(rows) };
    })
    .filter(({ children }) => children.length > 0);
  for (const chat of newestFirst(chats).slice(0, OPEN_CHATS)) chat.isOpen = true;
  return newestFirst([...chats, ...(matches ? [] : rowsOf(undefined))]);
}

/** A fork is listed at once, before it has a turn of its own. */
function chatsWithBranches({ chats }: History, branches: ChatBranch[]): Chat[] {
  const unstarted = branches.flatMap(({ kind, chat: id, title, carried: [first] }) =>
    kind === 'fork' && id !== undefined && first && !chats.some((chat) => chat.id === id)
      ? [{ id, agent: first.agent, title, archived: false, turns: [] }]
      : [],
  );
  return [...chats, ...unstarted];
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
  if (node?.row === 'chat') return Math.max(timeOf(node.children[0]), node.branchedAt ?? 0);
  if (node?.row === 'rewind') return node.branch.at;
  if (node?.row === 'turn' || node?.row === 'carried') return node.turn.startedAt;
  return node?.row === 'operation' ? node.operation.at : 0;
}
