import type { Operation, Turn } from '../model';
import type { History } from '../store/history';

const NEWEST_TURNS_KEPT = 50;

export type Expendable = { at: number } & ({ turn: number } | { operation: number });

/** What retention may drop, oldest first. */
export function expendable(history: History): Expendable[] {
  const archived = new Set(history.state.archived);
  const older = history.turns.slice(0, Math.max(0, history.turns.length - NEWEST_TURNS_KEPT));
  const isKept = (turn: Turn): boolean =>
    turn.state === 'running' || archived.has(turn.chat) || (turn.kind === 'checkpoint' && turn.prompt !== '');
  const keptFrom = history.turns[older.length]?.startedAt ?? 0;
  const latest = [history.undoable, history.redoable];
  const isOld = (operation: Operation): boolean => operation.at < keptFrom && !latest.includes(operation);
  return [
    ...older.filter((turn) => !isKept(turn)).map((turn) => ({ at: turn.endedAt ?? turn.startedAt, turn: turn.id })),
    ...history.operations.filter(isOld).map((operation) => ({ at: operation.at, operation: operation.id })),
  ].sort((a, b) => a.at - b.at);
}
