import { TurnbackError } from '../errors';
import type { CheckpointId, Note, Turn } from '../model';
import { ancestorsOf } from '../paths';
import { some } from '../phrases';
import type { Checkpoint, Difference } from '../record/checkpoint';

/** A difference as a person sees it. For a rename, `before` is the file at `from`. */
export interface Change extends Difference {
  from?: string;
  /** Why it may not be this turn's alone. */
  doubt?: 'other-chat' | 'maybe-yours';
}

/** What a scope comes to. */
export interface Comparison {
  /** Such as "turn 3". */
  title: string;
  /** The turn that it is of, or starts from. */
  turn?: Turn;
  /** From when on a change on disk may be someone else's. */
  since?: number;
  changes: Change[];
  notes: Note[];
  /** Left-out files that a file tool wrote. */
  outside: Set<string>;
  /** The later side, when that is the disk. */
  present?: Checkpoint;
  /** Where the scope's own work ended, if the later side lies beyond that. */
  ownEnd?: CheckpointId;
}

/** The changes at or under these paths; all of them without paths. */
export function selectChanges({ title }: Comparison, changes: Change[], paths: string[] = []): Change[] {
  if (paths.length === 0) return changes;
  const wanted = new Set(paths);
  const found = new Set<string>();
  const selected = changes.filter(({ path, from = path }) => {
    const hits = ['', path, from, ...ancestorsOf(path), ...ancestorsOf(from)].filter((named) => wanted.has(named));
    for (const hit of hits) found.add(hit);
    return hits.length > 0;
  });
  const missing = paths.filter((path) => !found.has(path) && path !== '');
  if (missing.length > 0)
    throw new TurnbackError('not-found', `There is no change to ${some(missing)} in ${title}.`, missing);
  return selected;
}
