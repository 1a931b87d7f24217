// What an operation is asked to do, and what it would do.
import type { Operation, OperationKind, Subject } from './history';
import type { Note } from './notes';
import type { Scope, SpanRef } from './points';

export type OperationRequest =
  /** `paths` may name folders. `hunk` counts from 1 and needs exactly one file. */
  | { kind: 'revert'; scope: Scope; paths?: string[]; hunk?: number }
  | { kind: 'restore'; turn: SpanRef; keepMine?: boolean; exact?: boolean }
  | ApplyRequest
  | { kind: 'undo' | 'redo' };

/** Merges a scope's change onto the folder. `from` is the id of the store whose scope it is, if not the folder's own. */
export interface ApplyRequest {
  kind: 'apply';
  scope: Scope;
  from?: string;
  paths?: string[];
  hunk?: number;
}

export type ConflictReason =
  | 'edits-overlap'
  | 'created-then-edited'
  | 'recreated'
  | 'deleted-since'
  | 'binary-changed'
  | 'too-large'
  | 'in-the-way'
  | 'other-chat'
  | 'maybe-yours'
  | 'saved-by-you'
  | 'changed-since'
  | 'exists-here'
  | 'edited-here'
  | 'missing-here';

export interface PlannedFile {
  path: string;
  /** For a conflict, what overwriting would do. */
  action: 'write' | 'delete';
  /** The write makes a file that is not there now. */
  creates: boolean;
  /** Overwriting cannot settle one that is `blocked`. */
  conflict?: { reason: ConflictReason; blocked?: boolean };
  /** Who else changed this file in the span that the operation takes back. */
  changedBy?: 'person' | 'other-chat';
  /** The id of the content that the plan found on disk. */
  currentId?: string;
}

export interface Plan {
  kind: OperationKind;
  subject: Subject;
  /** Conflicts first, then what others changed, then the rest by path. */
  files: PlannedFile[];
  notes: Note[];
}

export interface PlanOptions {
  /** Without it, a plan lists its conflicts and an apply refuses them. */
  conflicts?: 'skip' | 'overwrite';
}

/** How a caller follows long work. */
export interface Controls {
  onProgress?: (done: number, total: number) => void;
  /** Stops the work and puts back what it had written. */
  signal?: AbortSignal;
}

export interface ApplyOptions extends PlanOptions, Controls {
  /** The plan that the person agreed to. If the disk has moved on from it, the apply is refused as `changed-since`. */
  confirmed?: Plan;
  /** End the turns that run here, in place of refusing as `busy`. */
  endRunning?: boolean;
}

export interface Outcome extends Plan {
  /** Missing when there was nothing to do. */
  operation?: Operation;
}
