import type { CheckpointId, Operation, Turn, TurnOrigin } from '../model';

export type TurnEnding = Pick<
  Turn,
  'after' | 'files' | 'checkoutMoved' | 'outside' | 'closedLate' | 'doubtful' | 'failure'
> & {
  state: 'finished' | 'interrupted';
};

/** One line of the journal, less its time. */
export type JournalEvent =
  | { type: 'start'; turn: number; origin: TurnOrigin; before: CheckpointId; late?: boolean }
  /** `before` replaces the turn's own, when left-out files were saved into it. */
  | { type: 'write'; turn: number; paths: string[]; elsewhere?: string[]; saved?: string[]; before?: CheckpointId }
  | { type: 'end'; turn: number; ending: TurnEnding }
  | { type: 'resume'; turn: number }
  | { type: 'checkpoint'; turn: number; name: string; checkpoint: CheckpointId }
  | { type: 'operation'; operation: Omit<Operation, 'at'> }
  | { type: 'archive'; chat: string; archived: boolean }
  /** Ends a rewritten journal, whose dropped lines no longer imply these. */
  | { type: 'pruned'; nextTurn: number; nextOperation: number; done: number[]; undone: number[] };

/** Times rise strictly from line to line, so they also give the order. */
export type JournalLine = JournalEvent & { at: number };

/** The chat and the agent of what a person records by hand. */
export const MANUAL = 'manual';
