import {
  attemptName,
  isAbandoned,
  readHistory,
  relativesOf,
  type History,
  type Relative,
  type Store,
} from '../checkpoints';
import { Failure } from '../system/faults';

// Worktrees and forks: the other places in which a folder's project is worked on.

export interface Attempt extends Relative {
  name: string;

  isRemoved: boolean;
  /** A later folder has its path, so only its store's id names it. */
  isReplaced: boolean;
  agentsAtWork: string[];
}

/** The folder and those of its relatives that have a history; with `chat`, those in which that chat has worked. */
export function listAttempts(store: Store, chat?: string): Attempt[] {
  const recorded = relativesOf(store)
    .map((relative) => ({ ...relative, history: readHistory(relative.store) }))
    .filter((found) => found.store.id === store.id || found.history.entries.length > 0);
  const attempts = recorded.flatMap(({ store: each, kind, history }, index): Attempt[] => {
    if (chat !== undefined && !history.entries.some((entry) => entry.chat === chat)) return [];
    const { isRemoved } = each;
    const isReplaced = isRemoved && recorded.slice(index + 1).some((later) => later.store.folder === each.folder);
    return [
      { store: each, kind, name: attemptName(each), isRemoved, isReplaced, agentsAtWork: agentsAtWorkIn(history) },
    ];
  });
  if (chat !== undefined && attempts.length === 0) throw new Failure({ kind: 'no-chat', chat });
  return attempts;
}

export function agentsAtWorkIn({ running }: History): string[] {
  return [...new Set(running.filter((turn) => !isAbandoned(turn)).map(({ agent }) => agent))];
}
