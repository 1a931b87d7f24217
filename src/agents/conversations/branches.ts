// Which chats were branched from which. The file holds no prompt, so forgetting a chat leaves nothing of it here.
import fs from 'node:fs';
import { headline, readHistory, readText, storeById, type History, type Store, type Turn } from '../../checkpoints';
import { Payload } from '../payload';

/** One line of `branches.jsonl`. A `redo` takes back the latest rewind. */
export interface BranchLine {
  kind: 'fork' | 'rewind' | 'redo';
  at: number;
  /** The turn before whose prompt the conversation was cut. */
  turn: number;
  /** The new chat. Missing where only files were rewound, or the cut was before the first message. */
  chat?: string;
  /** The restore that went with a rewind. */
  operation?: number;
  /** The store that holds `turn`, for a fork into another folder. */
  source?: string;
}

export interface BranchRecord extends BranchLine {
  kind: 'fork' | 'rewind';
  /** The original chat. */
  from: string;
  title: string;
  /** The turns that the new chat begins with. */
  carried: Turn[];
  /** The original's turns that a rewind left behind. */
  rewound: number[];
  canRedo: boolean;
}

const FILE = 'branches.jsonl';

export function addBranch(store: Store, line: Omit<BranchLine, 'at'>): void {
  store.ensure();
  fs.appendFileSync(store.file(FILE), `${JSON.stringify({ ...line, at: Date.now() })}\n`);
}

/** Oldest first. A rewind that was redone, or whose restore was undone, has no `rewound` turns. */
export function readBranches(store: Store, history?: History): BranchRecord[] {
  const lines = readLines(store);
  if (lines.length === 0) return [];
  const own = history ?? readHistory(store);
  const records: BranchRecord[] = [];
  for (const [index, line] of lines.entries()) {
    const { turns } = sourceHistory(store, line) ?? own;
    const cut = turns.find((turn) => turn.id === line.turn);
    if (!cut || line.kind === 'redo') continue;
    const chat = turns.filter((turn) => turn.chat === cut.chat);
    const parent = records.find((record) => record.chat === cut.chat);
    const title = parent?.title ?? chat[0]?.prompt ?? '';
    const next = lines.slice(index + 1).find(({ kind }) => kind !== 'fork');
    const stands = line.kind === 'rewind' && next?.kind !== 'redo' && !isUndone(own, line.operation);
    const isLatest =
      !next &&
      !own.turns.some((turn) => turn.kind === 'turn' && turn.startedAt > line.at) &&
      (line.operation === undefined || own.operations.at(-1)?.id === line.operation);
    records.push({
      ...line,
      kind: line.kind,
      from: cut.chat,
      title: line.kind === 'fork' ? `Fork of ${headline(title)}` : title,
      carried: [...(parent?.carried ?? []), ...chat.filter(({ id }) => id < cut.id)],
      rewound: stands
        ? chat.filter(({ id, startedAt }) => id >= cut.id && startedAt <= line.at).map(({ id }) => id)
        : [],
      canRedo: stands && isLatest,
    });
  }
  return records;
}

export function chatTitle(store: Store, history: History, chat: string): string {
  return readBranches(store, history).find((branch) => branch.chat === chat)?.title ?? history.chat(chat).title;
}

function readLines(store: Store): BranchLine[] {
  const rows = (readText(store.file(FILE)) ?? '').split('\n').map((text) => Payload.parse(text));
  return rows.filter((row) => row.has('kind') && row.has('turn')).map((row) => row.value as BranchLine);
}

function sourceHistory(store: Store, { source }: BranchLine): Pick<History, 'turns'> | undefined {
  if (source === undefined) return undefined;
  const other = storeById(store.data, source);
  return other ? readHistory(other) : { turns: [] };
}

function isUndone(history: History, operation: number | undefined): boolean {
  const reversal =
    operation === undefined ? undefined : history.operations.findLast(({ reverses }) => reverses === operation);
  return reversal !== undefined && !isUndone(history, reversal.id);
}
