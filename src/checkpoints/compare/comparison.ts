import { Failure } from '../../system/faults';
import { ancestorsOf, isAtOrUnder } from '../../system/paths';
import type { Note } from '../model/notes';
import type { Checkpoint, Difference } from '../session/checkpoint';
import type { Baseline } from './baseline/baseline';
import type { Range } from './range';

/** A difference as a person sees it. For a rename, `before` is the file at `from`. */
export interface Change extends Difference {
  from?: string;
  /** For a rename: how much of the content stayed, in percent. */
  similarity?: number;
  /** Some of it went into the scope's own commits. */
  isCommitted?: boolean;
  /** Why it may not be this turn's alone. */
  doubt?: 'other-chat' | 'maybe-yours' | 'saved-by-you' | 'edits-overlap' | 'created-then-edited';
  /** Set where the doubt concerns only these hunks, counted from 1. */
  doubtedHunks?: number[];
}

export interface Sides {
  before: Checkpoint;
  after: Checkpoint;
}

/** The differences between the two points of a range. */
export interface Comparison {
  range: Range;
  changes: Change[];
  /** The work in the scope's own commits, where `changes` leaves it out. */
  committed?: Change[];
  notes: Note[];
  /** Left-out files that a file tool wrote. */
  outside: Set<string>;
  /** Missing where a side is no checkpoint, as HEAD is not. */
  sides?: Sides;
  /** The later side, when that is the disk. */
  present?: Checkpoint;
  /** The earlier side, when that is the baseline. */
  baseline?: Baseline;
}

/** The changes at or under these paths; all of them without paths. */
export function selectChanges(
  { range, committed = [] }: Comparison,
  changes: Change[],
  paths: string[] = [],
): Change[] {
  if (paths.length === 0) return changes;
  const wanted = new Set(paths);
  const found = new Set<string>();
  const selected = changes.filter(({ path, from = path }) => {
    const hits = ['', path, from, ...ancestorsOf(path), ...ancestorsOf(from)].filter((named) => wanted.has(named));
    for (const hit of hits) found.add(hit);
    return hits.length > 0;
  });
  const missing = paths.filter((path) => !found.has(path) && path !== '');
  if (missing.length === 0) return selected;
  const isCommitted = committed.some(({ path }) => missing.some((named) => isAtOrUnder(path, named)));
  throw new Failure({ kind: 'no-change', paths: missing, scope: range.name, isCommitted });
}
