// The engine's words as data. Paths are relative to the folder and use `/`; times are milliseconds since 1970.

/** The id of the git tree that holds one checkpoint. */
export type CheckpointId = string;

/** A process, named so that a reused process id is not taken for it. */
export interface ProcessIdentity {
  pid: number;
  /** Stands for the host, its boot and its process-id namespace. */
  machine: string;
  started?: string;
}

export interface TurnOrigin {
  chat: string;
  /** An agent's id, or `manual`. */
  agent: string;
  prompt: string;
  /** The agent's own id for the prompt. */
  promptId?: string;
  /** Once this process is gone, the turn no longer counts as running. */
  owner?: ProcessIdentity;
  /** The editor terminal that the turn ran in. */
  terminal?: string;
  /** What an agent's adapter needs later, such as the path of a transcript. */
  details?: Record<string, string>;
}

export interface Turn extends TurnOrigin {
  id: number;
  /** A manual checkpoint is a turn whose two sides are one; its prompt is its name, if it has one. */
  kind: 'turn' | 'checkpoint';
  state: 'running' | 'finished' | 'interrupted';
  startedAt: number;
  lastEventAt: number;
  endedAt?: number;
  before: CheckpointId;
  /** Missing while the turn runs, and when its last checkpoint failed. */
  after?: CheckpointId;
  /** How many files differ between its checkpoints, those that went into commits included. */
  files: number;
  checkoutMoved: boolean;
  /** Each path that a file tool announced, with the times at which it did. */
  writes: { path: string; at: number }[];
  /** Left-out files that a file tool wrote. */
  outside: string[];
  /** Absolute paths beyond the folder that a file tool wrote. */
  elsewhere: string[];
  /** The before checkpoint was finished after the agent had begun. */
  startedLate: boolean;
  /** No end event came, so the after checkpoint was taken later. */
  closedLate: boolean;
  /** Files of a turn closed late that may hold the person's edits. */
  doubtful: string[];
  /** Why it has no `after`; or, where it has one, why its files could not be counted. */
  failure?: string;
}

export type OperationKind = 'revert' | 'restore' | 'undo' | 'redo';

export interface Operation {
  id: number;
  kind: OperationKind;
  at: number;
  /** Such as "Restore to before turn 3". */
  title: string;
  /** The turn that was reverted or restored. */
  turn?: number;
  /** The operation that an undo or redo takes back. */
  reverses?: number;
  before: CheckpointId;
  after: CheckpointId;
  files: number;
  /** The first 50 of its paths. `listChanges` on `op:N` gives them all. */
  paths: string[];
  /** What the caller wants back with the operation, such as the conversation that it rewound. */
  details?: Record<string, string>;
}

export interface Chat {
  id: string;
  agent: string;
  title: string;
  archived: boolean;
  turns: Turn[];
}

export type TurnRef = number | 'last' | `op:${number}`;

export type Scope = { exact?: boolean } & (
  | { kind: 'turn'; turn: TurnRef }
  | { kind: 'chat'; chat: string }
  | { kind: 'since'; turn: TurnRef }
  | { kind: 'uncommitted' }
);

export interface Note {
  kind:
    | 'left-out'
    | 'checkout-moved'
    | 'branch-differs'
    | 'interrupted'
    | 'late'
    | 'overlap'
    | 'outside-folder'
    | 'still-staged'
    | 'skipped'
    | 'folder-removed'
    | 'earlier-history'
    | 'recording-off'
    | 'recording-failed'
    | 'settings';
  message: string;
  paths: string[];
  /** On `checkout-moved`: how many files the correction hid or trimmed. Exact shows them. */
  hidden?: number;
}

export interface FileChange {
  path: string;
  status: 'added' | 'modified' | 'deleted' | 'renamed';
  from?: string;
  added: number;
  removed: number;
  binary: boolean;
  /** Too large or too rearranged to compare by line: it has no hunks, and every line counts as changed. */
  wholeFile: boolean;
  editedLater: boolean;
  /** The disk holds the earlier version again. */
  reverted: boolean;
  outside: boolean;
  /** Ids of each side's content, equal for equal bytes. Missing where the side has no such file. */
  beforeId?: string;
  afterId?: string;
  /** Both sides' permission bits in octal, where they differ. */
  modes?: [before: string, after: string];
}

export interface Changes {
  files: FileChange[];
  notes: Note[];
  /** The later side is the disk, not a checkpoint. */
  live: boolean;
}

/** A run of changed lines. Starts count from 0; a side with no lines starts where they would go. */
export interface Hunk {
  beforeStart: number;
  beforeLines: number;
  afterStart: number;
  afterLines: number;
}

export type OperationRequest =
  /** `paths` may name folders. `hunk` counts from 1 and needs exactly one file. */
  | { kind: 'revert'; scope: Scope; paths?: string[]; hunk?: number }
  | { kind: 'restore'; turn: TurnRef; keepMine?: boolean; exact?: boolean }
  | { kind: 'undo' | 'redo' };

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
  | 'changed-since';

export interface PlannedFile {
  path: string;
  /** For a conflict, what overwriting would do. */
  action: 'write' | 'delete';
  /** The write makes a file that is not there now. */
  creates: boolean;
  /** `message` completes a sentence that starts with the path. Overwriting cannot settle one that is `blocked`. */
  conflict?: { reason: ConflictReason; message: string; blocked?: boolean };
  /** Who else changed this file in the span that the operation takes back. */
  changedBy?: 'person' | 'other-chat';
  /** The id of the content that the plan found on disk. */
  currentId?: string;
}

export interface Plan {
  kind: OperationKind;
  title: string;
  /** Conflicts first, then what others changed, then the rest by path. */
  files: PlannedFile[];
  notes: Note[];
}

export interface PlanOptions {
  /** Without it, a plan lists its conflicts and an apply refuses them. */
  conflicts?: 'skip' | 'overwrite';
}

export interface ApplyOptions extends PlanOptions {
  /** The plan that the person agreed to. If the disk has moved on from it, the apply is refused as `changed-since`. */
  confirmed?: Plan;
  /** End the turns that run here, in place of refusing as `busy`. */
  endRunning?: boolean;
  details?: Record<string, string>;
  onProgress?: (done: number, total: number) => void;
  /** Stops the operation and puts back what it had written. */
  signal?: AbortSignal;
}

export interface Outcome extends Plan {
  /** Missing when there was nothing to do. */
  operation?: Operation;
}

export interface FolderStatus {
  recording: 'on' | 'off' | 'paused';
  removed: boolean;
  /** The latest recording failure, until a checkpoint succeeds. */
  failure?: { at: number; message: string };
  /** The above, settings that are not valid, and an earlier history that can be adopted, as sentences. */
  notes: Note[];
}
