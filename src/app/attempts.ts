import {
  attemptName,
  checkoutOf,
  checkoutOfStore,
  isAbandoned,
  listStores,
  readHistory,
  relativesOf,
  repositoryAt,
  storeAt,
  type History,
  type Relative,
  type SpanRef,
  type Store,
} from '../checkpoints';
import { Failure } from '../system/faults';
import { realPathOf } from '../system/files';

// Worktrees and forks: the other places in which a folder's project is worked on.

import path from 'node:path';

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
    .filter((found) => found.store.id === store.id || isWorthListing(found.store, found.history));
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

/** Subagents get a worktree each, which goes again if they change nothing. Those would crowd out the rest. */
export function isWorthListing(store: Store, { entries }: History): boolean {
  const hasWork = entries.some(
    (entry) => entry.kind !== 'turn' || entry.before !== entry.after || entry.steps.length > 0,
  );
  return hasWork || (entries.length > 0 && !store.isRemoved);
}

export function agentsAtWorkIn({ running }: History): string[] {
  return [...new Set(running.filter((turn) => !isAbandoned(turn)).map(({ agent }) => agent))];
}

/** The recorded folder that a person means by a path, a branch's name or a store's id. It may have been removed. */
export function findAttempt(store: Store, name: string, directory: string): Store {
  const folder = realPathOf(path.resolve(directory, name));
  const relatives = relativesOf(store).map((relative) => relative.store);
  const isRecorded = (candidate: Store): boolean => readHistory(candidate).entries.length > 0;
  const best = (candidates: Store[]): Store | undefined => {
    const recorded = candidates.filter(isRecorded);
    return recorded.find(({ isRemoved }) => !isRemoved) ?? recorded.at(-1);
  };
  const found =
    best([...relatives, ...listStores(store.data).reverse()].filter((candidate) => candidate.folder === folder)) ??
    best(relatives.filter((candidate) => [attemptName(candidate), candidate.id].includes(name))) ??
    checkoutAt(store, folder);
  if (!found) throw new Failure({ kind: 'no-attempt', name });
  return found;
}

/** One with no turns still has its files as they are now. */
function checkoutAt(store: Store, folder: string): Store | undefined {
  if (folder === store.folder) return store;
  const isCheckout = repositoryAt(folder) && checkoutOf(folder)?.repository === checkoutOfStore(store)?.repository;
  return isCheckout ? storeAt(store.data, folder) : undefined;
}

/** The turn that `apply` takes when none is named. Entering or removing a worktree leaves one with no changes. */
export function lastWorkIn(store: Store): SpanRef {
  const { turns } = readHistory(store);
  return turns.findLast(({ files, state }) => files > 0 || state === 'running')?.id ?? 'last-turn';
}
