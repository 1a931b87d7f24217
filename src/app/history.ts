// Reading, searching and tidying the history.
import {
  adopt,
  archiveChat,
  earlierHistory,
  MANUAL,
  ownCommits,
  readHistory,
  recoverIfIdle,
  stepRef,
  Store,
  storeAt,
  type LogEntry,
  type Step,
  type StoreAddress,
  type Turn,
} from '../checkpoints';
import { Failure } from '../system/faults';

/** The fields that `log` and an export give every entry. A manual checkpoint is listed as a turn that changed nothing. */
export type ListedEntry = Pick<LogEntry, 'kind'> &
  Pick<Turn, 'id' | 'chat' | 'agent' | 'prompt' | 'state' | 'files' | 'checkoutMoved' | 'startedAt' | 'endedAt'> & {
    steps: number;
    /** How many commits of its own it made or added to. */
    commits: number;
  };

/** The fields that `show` and an export give every step. */
export type ListedStep = Pick<Step, 'by' | 'summary' | 'files' | 'endedAt'> & {
  id: string;
  /** Null where no tool call owns it. */
  tool: string | null;
  merged: boolean;
};

export function listedSteps(entry: LogEntry | undefined): ListedStep[] {
  if (entry?.kind !== 'turn') return [];
  return entry.steps.map(({ number, by, tool = null, summary, files, endedAt, merged }) => ({
    id: stepRef(entry.id, number),
    by,
    tool,
    summary,
    files,
    endedAt,
    merged: merged !== undefined,
  }));
}

export function asListed(entry: LogEntry): ListedEntry {
  const { id, kind, chat } = entry;
  if (kind === 'checkpoint') {
    const { name: prompt, at } = entry;
    return {
      id,
      kind,
      chat,
      agent: MANUAL,
      prompt,
      state: 'finished',
      files: 0,
      steps: 0,
      commits: 0,
      checkoutMoved: false,
      startedAt: at,
      endedAt: at,
    };
  }
  const { agent, prompt, state, files, checkoutMoved, startedAt, endedAt } = entry;
  return {
    id,
    kind,
    chat,
    agent,
    prompt,
    state,
    files,
    steps: entry.steps.length,
    commits: ownCommits(entry.commits).length,
    checkoutMoved,
    startedAt,
    endedAt,
  };
}

/** Completes an operation whose process has died, so that the history does not show half of it. */
export async function settleHistory({ store }: { store: StoreAddress }): Promise<void> {
  await recoverIfIdle(Store.at(store));
}

export async function setArchived(input: { store: StoreAddress; chat: string; archived: boolean }): Promise<void> {
  await archiveChat(Store.at(input.store), input.chat, input.archived);
}

/** The history of the folder that was at `oldPath`, which may be this folder's own path. */
export function historyToAdopt(store: Store, oldPath = store.folder): Store {
  const named = storeAt(store.data, oldPath);
  const earlier = named.isRemoved ? named : earlierHistory(named);
  if (!earlier) throw new Failure({ kind: 'no-earlier-history', folder: oldPath, isOwnPath: named.id === store.id });
  return earlier;
}

export async function adoptHistory(input: { store: StoreAddress; earlier: StoreAddress }): Promise<{ turns: number }> {
  const earlier = Store.at(input.earlier);
  const turns = readHistory(earlier).entries.length;
  await adopt(Store.at(input.store), earlier);
  return { turns };
}
