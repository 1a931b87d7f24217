// What the journal keeps of a turn's commits.
import { Failure } from '../../system/faults';
import { findCommitEvents } from '../compare/own-commits';
import type { CommitEvent, Sighting } from '../model/commits';
import type { Checkpoint } from '../session/checkpoint';
import type { Writer } from '../session/session';
import { newSightings } from '../store/sightings';

export function noteReflogs({ store, journal }: Writer, id: number, by: Sighting['by']): void {
  const sightings = newSightings(store, journal.recent.turn(id), by);
  if (sightings.length > 0) journal.append({ type: 'reflog', turn: id, sightings });
}

/** A repository or a checkpoint that cannot be read costs the commits, and never the turn's end. */
export async function commitsAtEnd(
  writer: Writer,
  id: number,
  after: Checkpoint,
  closedLate: boolean,
): Promise<CommitEvent[] | undefined> {
  const { recent } = writer.journal;
  try {
    const events = await findCommitEvents(writer, { ...recent.turn(id), closedLate }, after, recent.turns);
    return events.length > 0 ? events : undefined;
  } catch (error) {
    if (error instanceof Failure) return undefined;
    throw error;
  }
}
