import { DamagedObject } from '../git/object-format';
import type { Turn } from '../model';
import { Checkpoint } from '../record/checkpoint';
import { changedWellAfter } from '../record/late';
import type { Snapshot } from '../record/snapshot';
import type { TurnEnding } from '../store/events';
import type { History } from '../store/history';
import type { Session } from '../store/session';
import { pairRenames } from './git-diff';
import { movesBetween } from './moves';
import { separateFromOtherChats } from './overlap';

/** What the journal keeps of a turn's end, so that listing the history compares nothing. */
export async function countTurn(
  session: Session,
  history: History,
  turn: Turn,
  snapshot: Snapshot,
  late: boolean,
): Promise<Omit<TurnEnding, 'state'>> {
  const after = snapshot.checkpoint;
  const ending = { after: after.id, outside: outsideOf(turn, snapshot.followed), closedLate: late };
  try {
    const before = await Checkpoint.load(session, turn.before);
    const { changed } = await before.compare(after);
    const { changes } = await separateFromOtherChats(session, history, turn, after, changed);
    return {
      ...ending,
      files: (await pairRenames(session, changes)).length,
      checkoutMoved: movesBetween(before, after).length > 0,
      doubtful: late ? changedWellAfter(session.store.folder, changes, turn.lastEventAt) : [],
    };
  } catch (error) {
    if (!(error instanceof DamagedObject)) throw error;
    return { ...ending, files: 0, checkoutMoved: false, doubtful: [], failure: error.message };
  }
}

/** The files of a turn that no checkpoint would hold, had its file tools not written them. */
export function outsideOf(turn: Turn, followed: string[]): string[] {
  const written = new Set(turn.writes.map(({ path }) => path));
  return [...new Set([...turn.outside, ...followed.filter((path) => written.has(path))])];
}
