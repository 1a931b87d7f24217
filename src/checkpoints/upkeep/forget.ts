// Keeping and removing history at the person's word.
import fs from 'node:fs';
import { TurnbackError } from '../errors';
import { remove, uniqueName } from '../files';
import type { Turn, TurnRef } from '../model';
import { discardScanState } from '../record/scan-state';
import { withWriter } from '../sessions';
import { isAbandoned } from '../store/activity';
import type { History } from '../store/history';
import { readHistory } from '../store/journal';
import { STORE_FILES } from '../store/layout';
import { withLock } from '../store/lock';
import type { Store } from '../store/store';
import { compact } from './compact';

export type Forgettable = { turn: TurnRef } | { chat: string } | 'folder';

export interface Forgotten {
  turns: number[];
  operations: number[];
}

/** What `forget` would delete. Operations stay, so that they can still be undone. */
export function planForget(history: History, what: Forgettable): Forgotten {
  const ids = (rows: { id: number }[]): number[] => rows.map(({ id }) => id);
  if (what === 'folder') return { turns: ids(history.turns), operations: ids(history.operations) };
  const operation = 'turn' in what ? history.operation(what.turn) : undefined;
  if (operation) return { turns: [], operations: [operation.id] };
  const turns = 'turn' in what ? [history.turn(what.turn)] : history.chat(what.chat).turns;
  requireEnded(turns);
  return { turns: ids(turns), operations: [] };
}

export async function forget(store: Store, what: Forgettable): Promise<Forgotten> {
  if (what === 'folder') {
    const forgotten = planForget(readHistory(store), what);
    await deleteStore(store, { keepSettings: true });
    return forgotten;
  }
  const forgotten = await withWriter(store, ({ journal }) => {
    const planned = planForget(readHistory(store), what);
    journal.drop(new Set(planned.turns), new Set(planned.operations));
    // The last scan may be all that still holds a forgotten file.
    discardScanState(store);
    return planned;
  });
  await compact(store);
  return forgotten;
}

export async function archiveChat(store: Store, chat: string, archived: boolean): Promise<void> {
  readHistory(store).chat(chat);
  await withWriter(store, ({ journal }) => journal.append({ type: 'archive', chat, archived }));
}

/** A folder that was switched off must not start recording because its history was deleted. */
export async function deleteStore(store: Store, { keepSettings = false } = {}): Promise<void> {
  store.checkFormat();
  const { record } = store;
  if (!record) return;
  const isThere = !store.isRemoved;
  // Renamed first, so that a crash leaves no half of a store in use.
  const doomed = `${store.data.stores}.${uniqueName()}.tmp`;
  await withLock(store.file(STORE_FILES.lock), 60_000, () => fs.renameSync(store.directory, doomed));
  remove(doomed);
  const { opened, settings = {} } = record;
  if (keepSettings && isThere && (opened || Object.keys(settings).length > 0)) store.update({ opened, settings });
}

function requireEnded(turns: Turn[]): void {
  const running = turns.find((turn) => turn.state === 'running' && !isAbandoned(turn));
  if (running)
    throw new TurnbackError('busy', `Nothing was forgotten: turn ${running.id} is still running. End it first.`);
}
