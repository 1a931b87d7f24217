import { listAttempts, type Attempt, type Store } from '../app';
import { atWorkText } from '../wording';
import { printable, type Styles } from './terminal';
import type { Report } from './verb';

// `log --all`: the logs of a folder, its repository's other worktrees and its forks.

export interface Log extends Report {
  json: { folder: string; turns: object[]; operations: object[]; chats: object[]; notes: object[] };
}

export async function logOfAll(
  styles: Styles,
  store: Store,
  chat: string | undefined,
  logOf: (store: Store) => Promise<Log>,
): Promise<Report> {
  const attempts = listAttempts(store, chat);
  const logs: Log['json'][] = [];
  const sections: string[][] = [];
  for (const attempt of attempts) {
    const { json, lines } = await logOf(attempt.store);
    logs.push(json);
    const isBare = attempts.length > 1 && json.turns.length + json.operations.length + json.notes.length === 0;
    const body = isBare ? ['No turns.'] : lines.filter(Boolean);
    sections.push(['', heading(styles, attempt), ...body.map((line) => `  ${line}`)]);
  }
  const joined = (part: Exclude<keyof Log['json'], 'folder'>): object[] =>
    logs.flatMap((log) => log[part].map((row) => ({ ...row, folder: log.folder })));
  const timeIn = (row: { startedAt?: Date; at?: Date }): number => Number(row.startedAt ?? row.at);
  const inOrder = (rows: object[]): object[] => rows.sort((a, b) => timeIn(a) - timeIn(b));
  return {
    json: {
      folder: store.folder,
      folders: attempts.map(attemptJson),
      turns: inOrder(joined('turns')),
      operations: inOrder(joined('operations')),
      chats: joined('chats'),
      notes: joined('notes'),
    },
    lines: sections.flat().slice(1),
  };
}

function heading(styles: Styles, { store, name, isRemoved, isReplaced, agentsAtWork }: Attempt): string {
  const parts = [
    styles.bold(printable(name)),
    styles.dim(printable(store.folder)),
    isRemoved && styles.dim(isReplaced ? `(removed; --from ${store.id})` : '(removed)'),
    agentsAtWork.length > 0 && styles.green(printable(atWorkText(agentsAtWork))),
  ];
  return parts.filter(Boolean).join('  ');
}

function attemptJson({ store, kind, name, isRemoved, agentsAtWork }: Attempt): object {
  return { id: store.id, folder: store.folder, kind, name, removed: isRemoved, agentsAtWork };
}
