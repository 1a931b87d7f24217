import { paced } from '../../system/pacer';
import { sameEntry } from '../git/entry';
import type { History } from '../journal/history';
import type { Turn } from '../model/history';
import type { Note } from '../model/notes';
import { Checkpoint } from '../session/checkpoint';
import type { Session } from '../session/session';
import type { Change } from './comparison';

type Stretch = Pick<Turn, 'chat' | 'startedAt' | 'endedAt'>;

const endOf = ({ endedAt }: Stretch): number => endedAt ?? Infinity;

/** The other chats' turns that ran during a turn, or a part of one. */
export function rivalsOf({ turns }: History, own: Stretch): Turn[] {
  return turns.filter(
    (other) => other.chat !== own.chat && other.startedAt < endOf(own) && endOf(other) > own.startedAt,
  );
}

/** Drops what only another chat's file tools wrote while this turn ran, and marks what could be either chat's. */
export async function separateFromOtherChats(
  session: Session,
  history: History,
  turn: Turn,
  after: Checkpoint,
  changes: Change[],
): Promise<{ changes: Change[]; notes: Note[] }> {
  const verdicts = new Map<Change, 'theirs' | 'unclear'>();
  const rivals = new Set<Turn>();
  for (const other of rivalsOf(history, turn)) {
    const [from, to] = [Math.max(turn.startedAt, other.startedAt), Math.min(endOf(turn), endOf(other))];
    const writtenBy = (writer: Turn): Set<string> =>
      new Set(writer.writes.filter(({ at }) => at > from && at < to).map(({ path }) => path));
    const [mine, theirs] = [writtenBy(turn), writtenBy(other)];
    const everMine = new Set(turn.writes.map(({ path }) => path));
    const opening = other.startedAt > turn.startedAt ? await Checkpoint.load(session, other.before) : undefined;
    const closing = other.after && endOf(other) < endOf(turn) ? await Checkpoint.load(session, other.after) : after;
    await paced(changes, async (change) => {
      const { path } = change;
      const atOpening = opening && (await opening.knows(path)) ? await opening.entry(path) : change.before;
      const atClosing = (await closing.knows(path)) ? await closing.entry(path) : change.after;
      if (sameEntry(atOpening, atClosing) || (mine.has(path) && !theirs.has(path))) return;
      const onlyThen = sameEntry(atOpening, change.before) && sameEntry(atClosing, change.after);
      if (theirs.has(path) && !everMine.has(path) && onlyThen) verdicts.set(change, 'theirs');
      else if (!verdicts.has(change)) {
        verdicts.set(change, 'unclear');
        rivals.add(other);
      }
    });
  }
  const kept = changes.filter((change) => verdicts.get(change) !== 'theirs');
  const paths = kept.filter((change) => verdicts.has(change)).map((change) => change.path);
  const named = [...rivals].map(({ id, prompt }) => ({ id, prompt }));
  return {
    changes: kept.map((change) => (verdicts.has(change) ? { ...change, doubt: 'other-chat' } : change)),
    notes: paths.length > 0 ? [{ kind: 'overlap', rivals: named, paths }] : [],
  };
}

/** A stretch of a turn, as a turn of its own. */
export function partOf(turn: Turn, startedAt: number, endedAt: number | undefined): Turn {
  const writes = turn.writes.filter(({ at }) => at > startedAt && at < (endedAt ?? Infinity));
  return { ...turn, startedAt, endedAt, writes };
}
