// Archiving and deleting history when the person asks.
import { Failure } from '../../system/faults';
import { deleteStore, withWriter } from '../access/access';
import type { History } from '../journal/history';
import { readHistory } from '../journal/journal';
import type { LogEntry } from '../model/history';
import type { SpanRef } from '../model/points';
import { discardScanState } from '../scan/scan-state';
import { isAbandoned } from '../store/activity';
import type { Store } from '../store/store';
import { compact } from './compact';

export type Forgettable = { turn: SpanRef } | { chat: string } | 'folder';

export interface Forgotten {
  turns: number[];
  operations: number[];
}

/** What `forget` would delete. Operations stay, so that they can still be undone. */
export function planForget(history: History, what: Forgettable): Forgotten {
  const ids = (rows: { id: number }[]): number[] => rows.map(({ id }) => id);
  if (what === 'folder') return { turns: ids(history.entries), operations: ids(history.operations) };
  if ('chat' in what) return endedEntries(history.chat(what.chat).entries);
  const { name, entry } = history.span(what.turn);
  return entry ? endedEntries([entry]) : { turns: [], operations: [name.id] };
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

function endedEntries(entries: LogEntry[]): Forgotten {
  const running = entries.find((entry) => entry.kind === 'turn' && entry.state === 'running' && !isAbandoned(entry));
  if (running) throw new Failure({ kind: 'turn-running', turn: running.id });
  return { turns: entries.map(({ id }) => id), operations: [] };
}
