// Keeping and removing history at the person's word.
import { TurnbackError } from '../errors';
import type { Turn, TurnRef } from '../model';
import { discardScanState } from '../record/scan-state';
import { deleteStore, withWriter } from '../access';
import { isAbandoned } from '../store/activity';
import type { History } from '../store/history';
import { readHistory } from '../store/journal';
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
    await deleteKeepingSettings(store);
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
function deleteKeepingSettings(store: Store): Promise<void> {
  const { opened, settings = {} } = store.record ?? {};
  const isWorthKeeping = !store.isRemoved && (opened === true || Object.keys(settings).length > 0);
  return deleteStore(store, { settle: isWorthKeeping ? () => store.update({ opened, settings }) : undefined });
}

function requireEnded(turns: Turn[]): void {
  const running = turns.find((turn) => turn.state === 'running' && !isAbandoned(turn));
  if (running)
    throw new TurnbackError('busy', `Nothing was forgotten: turn ${running.id} is still running. End it first.`);
}
