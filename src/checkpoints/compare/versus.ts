import { Failure } from '../../system/faults';
import { withReader } from '../access/access';
import { TREE } from '../git/trees';
import type { History } from '../journal/history';
import { readHistory } from '../journal/journal';
import type { Point, SpanRef, VersusScope } from '../model/points';
import { Checkpoint } from '../session/checkpoint';
import { copyObjects } from '../session/copy-objects';
import type { Session } from '../session/session';
import { requireStore } from '../store/find-store';
import { checkoutOfStore } from '../store/relatives';
import type { Comparison } from './comparison';
import { leftOutNotes } from './notes';
import { stateAt } from './scopes';

// Two attempts side by side: another folder's files, or this one's at another time, against this one's.

export async function compareAttempts(session: Session, history: History, scope: VersusScope): Promise<Comparison> {
  const other = requireStore(session.store.data, scope.other);
  const theirs = await withReader(other, async (reader) => {
    const checkpoint = await stateAfter(reader, readHistory(other), scope.theirs);
    await reader.objects.flush();
    await copyObjects(reader, session, [{ mode: TREE, oid: checkpoint.id }]);
    return checkpoint.id;
  });
  const [before, after] = [await Checkpoint.load(session, theirs), await stateAfter(session, history, scope.ours)];
  const [mine, others] = [checkoutOfStore(session.store), checkoutOfStore(other)];
  if (mine && mine.repository === others?.repository && mine.prefix !== others.prefix)
    throw new Failure({ kind: 'different-depths', folders: [session.store.folder, other.folder] });
  const to: Point = scope.ours === undefined ? { kind: 'disk' } : history.span(scope.ours).end;
  return {
    range: { name: { kind: 'versus' }, from: { kind: 'recorded', checkpoint: theirs, at: 0 }, to, turns: [] },
    changes: (await before.compare(after)).changed,
    notes: leftOutNotes(session, [before, after]),
    outside: new Set(),
    present: to.kind === 'disk' && !session.store.isRemoved ? after : undefined,
  };
}

/** The folder as a span left it, or as it is now. */
async function stateAfter(session: Session, history: History, ref: SpanRef | undefined): Promise<Checkpoint> {
  const point: Point = ref === undefined ? { kind: 'disk' } : history.span(ref).end;
  return (await stateAt(session, history, point, Checkpoint.empty(session), [])).checkpoint;
}
