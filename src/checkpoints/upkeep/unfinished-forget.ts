// A forget takes effect when the journal is rewritten, and its content is gone only after the compaction that follows.
// A file marks the time between, so that the same command, another forget or upkeep can finish the work.
import { readRecord, remove, replaceFile, statOf, uniqueName } from '../../system/files';
import { withWriter } from '../access/access';
import { readHistory } from '../journal/journal';
import type { Forgettable, Forgotten } from '../model/forgetting';
import type { Writer } from '../session/session';
import { STORE_FILES } from '../store/layout';
import type { Store } from '../store/store';
import { compact } from './compact';

interface Unfinished {
  what: Forgettable;
  forgotten: Forgotten;
  nextTurn: number;
  token: string;
}

export function markForgetting({ store, journal }: Writer, what: Forgettable, forgotten: Forgotten): void {
  const unfinished: Unfinished = { what, forgotten, nextTurn: journal.recent.state.nextTurn, token: uniqueName() };
  replaceFile(store.file(STORE_FILES.forgetting), JSON.stringify(unfinished), { durable: true });
}

/** What this very request set out to forget before, and did not finish. */
export function unfinishedForget(store: Store, what: Forgettable): Forgotten | undefined {
  const unfinished = read(store);
  return JSON.stringify(unfinished?.what) === JSON.stringify(what) ? unfinished?.forgotten : undefined;
}

/** The same, for turns and operations that have left the journal. `last` then means another, which must not go too. */
export function repeatedForget(store: Store, what: Forgettable): Forgotten | undefined {
  const forgotten = unfinishedForget(store, what);
  if (!forgotten || what === 'folder' || 'files' in what) return undefined;
  const { entries, operations, state } = readHistory(store);
  const isLeft =
    entries.some(({ id, chat }) => forgotten.turns.includes(id) || ('chat' in what && chat === what.chat)) ||
    operations.some(({ id }) => forgotten.operations.includes(id));
  const meansNewerTurn = 'turn' in what && what.turn === 'last' && state.nextTurn !== read(store)?.nextTurn;
  return isLeft || meansNewerTurn ? undefined : forgotten;
}

export async function finishForgetting(store: Store): Promise<void> {
  if (!statOf(store.file(STORE_FILES.forgetting))) return;
  const token = read(store)?.token;
  await compact(store);
  await withWriter(store, () => {
    // Another forget may have come too late for this compaction.
    if (read(store)?.token === token) remove(store.file(STORE_FILES.forgetting));
  });
}

function read(store: Store): Unfinished | undefined {
  return readRecord<Unfinished>(store.file(STORE_FILES.forgetting), 'what', 'forgotten');
}
