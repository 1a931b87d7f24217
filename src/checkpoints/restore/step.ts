import type { ConflictReason, PlannedFile } from '../model';
import type { Entry } from '../record/entry';

/** One path of a plan: what is there, and what is to be. */
export interface Step {
  path: string;
  from?: Entry;
  to?: Entry;
  conflict?: ConflictReason;
  /** Unreadable or special things are in the way, so that not even overwriting could save them first. */
  blocked?: boolean;
  /** Paths that stand or fall with this one, such as the other end of a rename. */
  partners?: string[];
  changedBy?: PlannedFile['changedBy'];
}

/** Each completes a sentence that starts with the path. */
export const CONFLICT_MESSAGES: Record<ConflictReason, string> = {
  'edits-overlap': 'has later edits that overlap the change',
  'created-then-edited': 'was created by the turn and edited since',
  recreated: 'was removed by the turn and has been created again',
  'deleted-since': 'has been deleted since',
  'binary-changed': 'is binary and has changed since',
  'too-large': 'has changed since, and is too large or too rearranged to merge',
  'in-the-way': 'has another file in its way',
  'other-chat': 'changed while another chat was also at work',
  'maybe-yours': "changed well after the agent's last event, perhaps by your hand",
  'changed-since': 'has changed again since',
};
