import type { History } from '../journal/history';
import type { LogEntry, Operation } from '../model/history';
import { timeOf } from '../model/points';

const NEWEST_TURNS_KEPT = 50;

export type Expendable = { at: number } & ({ turn: number; hasSteps: boolean } | { operation: number });

/** What retention may drop, oldest first. */
export function expendable(
  { entries, operations, undoable, redoable, state }: History,
  newestKept = NEWEST_TURNS_KEPT,
): Expendable[] {
  const archived = new Set(state.archived);
  const older = entries.slice(0, Math.max(0, entries.length - newestKept));
  const isKept = (entry: LogEntry): boolean =>
    archived.has(entry.chat) || (entry.kind === 'turn' ? entry.state === 'running' : entry.name !== '');
  const endOf = (entry: LogEntry): number => (entry.kind === 'turn' ? entry.endedAt : undefined) ?? timeOf(entry);
  const firstKept = entries[older.length];
  const isOld = (operation: Operation): boolean =>
    firstKept !== undefined && operation.at < timeOf(firstKept) && operation !== undoable && operation !== redoable;
  return [
    ...older
      .filter((entry) => !isKept(entry))
      .map((entry) => ({
        at: endOf(entry),
        turn: entry.id,
        hasSteps: entry.kind === 'turn' && entry.steps.length > 0,
      })),
    ...operations.filter(isOld).map((operation) => ({ at: operation.at, operation: operation.id })),
  ].sort((a, b) => a.at - b.at);
}
