import { explainFailure, pathOfEarlierHistory, type Store } from '../app';
import { realPathOf } from '../system/files';
import { quoteForShell } from '../system/shell-quoting';
import { TurnbackError, worded } from '../wording';
import type { Call } from './call';

// What an error leaves unsaid, because the code that raised it could not know.
/** Names another user's files as the cause, and points from anything that was not found to an earlier history. */
export function explained(call: Call, thrown: unknown): TurnbackError {
  const error = worded(explainFailure(thrown, call.data), 'terminal');
  try {
    const pointer = error.code === 'not-found' ? earlierHistoryPointer(call.store) : undefined;
    return pointer === undefined ? error : new TurnbackError(error.code, `${error.message} ${pointer}`, error.paths);
  } catch {
    // The folder itself may be what was not found.
    return error;
  }
}

export function earlierHistoryPointer(store: Store): string | undefined {
  const path = pathOfEarlierHistory(store);
  if (path === undefined) return undefined;
  const command = path === realPathOf('.') ? 'turnback adopt' : `turnback -C ${quoteForShell(path)} adopt`;
  return `The folder that was at ${path} before has a history. To use it here: ${command}`;
}
