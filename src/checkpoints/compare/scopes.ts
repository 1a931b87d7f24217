import type { CheckpointId, Note, Scope, Turn, TurnRef } from '../model';
import { headline } from '../phrases';
import { Checkpoint } from '../record/checkpoint';
import type { Entry } from '../record/entry';
import { takeSnapshot, type Snapshot } from '../record/snapshot';
import type { History } from '../store/history';
import type { Session } from '../store/session';
import { requireFolder } from '../store/status';
import type { Change, Comparison } from './comparison';
import { correctForMoves } from './moves';
import { elsewhereNotes, leftOutNotes, turnNotes } from './notes';
import { separateFromOtherChats } from './overlap';
import { outsideOf } from './turn-count';
import { compareUncommitted } from './uncommitted';

/** The moment before a turn or an operation. */
export interface Start {
  title: string;
  checkpoint: CheckpointId;
  at: number;
  turn?: Turn;
}

export function startOf(history: History, ref: TurnRef): Start {
  const operation = history.operation(ref);
  if (operation) return { title: `op:${operation.id}`, checkpoint: operation.before, at: operation.at };
  const turn = history.turn(ref);
  return { title: `turn ${turn.id}`, checkpoint: turn.before, at: turn.startedAt, turn };
}

/** Renames are not paired yet. */
export async function compareScope(session: Session, history: History, scope: Scope): Promise<Comparison> {
  const { exact } = scope;
  switch (scope.kind) {
    case 'uncommitted':
      requireFolder(session.store);
      return compareUncommitted(session);
    case 'turn':
      return (
        (await compareOperation(session, history, scope.turn)) ??
        compareTurn(session, history, history.turn(scope.turn), exact)
      );
    case 'since': {
      const start = startOf(history, scope.turn);
      const comparison = await compareSince(session, history, start, exact);
      return { ...comparison, title: `everything since ${start.title}`, ownEnd: history.turns.at(-1)?.after };
    }
    case 'chat': {
      const { turns, title } = history.chat(scope.chat);
      const start = { ...startOf(history, turns[0]?.id ?? 'last'), title: 'this chat began' };
      const comparison = await compareSince(session, history, start, exact);
      return { ...comparison, title: `the chat "${headline(title || scope.chat, 40)}"`, ownEnd: turns.at(-1)?.after };
    }
  }
}

export async function compareTurn(
  session: Session,
  history: History,
  turn: Turn,
  exact?: boolean,
): Promise<Comparison> {
  const before = await Checkpoint.load(session, turn.before);
  const now = turn.after ? undefined : await latestState(session, history, before, [turn]);
  const after = now?.checkpoint ?? (await Checkpoint.load(session, turn.after ?? ''));
  const own = await separateFromOtherChats(session, history, turn, after, (await before.compare(after)).changed);
  const moved = await correctForMoves(session, { before, after }, own.changes, { exact, when: 'during this turn' });
  const doubtful = new Set(turn.doubtful);
  // After a failure, nobody looked at which files had changed late.
  const isAllDoubtful = turn.failure !== undefined && turn.closedLate;
  const withDoubt = (change: Change): Change =>
    isAllDoubtful || doubtful.has(change.path) ? { ...change, doubt: change.doubt ?? 'maybe-yours' } : change;
  return {
    title: `turn ${turn.id}`,
    turn,
    since: turn.endedAt,
    changes: moved.changes.map(withDoubt),
    notes: [
      ...turnNotes(turn),
      ...moved.notes,
      ...own.notes,
      ...leftOutNotes(session, [before, after]),
      ...elsewhereNotes([turn]),
    ],
    outside: new Set(outsideOf(turn, now?.followed ?? [])),
    present: now && !session.store.isRemoved ? after : undefined,
  };
}

export async function compareOperation(
  session: Session,
  history: History,
  ref: TurnRef,
): Promise<Comparison | undefined> {
  const operation = history.operation(ref);
  if (!operation) return undefined;
  const [before, after] = [
    await Checkpoint.load(session, operation.before),
    await Checkpoint.load(session, operation.after),
  ];
  return {
    title: `op:${operation.id}`,
    since: operation.at,
    changes: (await before.compare(after)).changed,
    notes: [],
    outside: new Set(),
  };
}

async function compareSince(
  session: Session,
  history: History,
  start: Start,
  exact?: boolean,
): Promise<Omit<Comparison, 'title'>> {
  const turns = history.turns.filter((turn) => (turn.endedAt ?? Infinity) >= start.at);
  const before = await withSavedFiles(session, await Checkpoint.load(session, start.checkpoint), turns);
  const { checkpoint: after, followed } = await latestState(session, history, before, turns);
  const moved = await correctForMoves(session, { before, after }, (await before.compare(after)).changed, {
    exact,
    when: `since ${start.title}`,
  });
  const late = start.turn ? turnNotes(start.turn).filter((note) => note.kind === 'late') : [];
  return {
    turn: start.turn,
    since: start.at,
    changes: moved.changes,
    notes: [
      ...late,
      ...moved.notes,
      ...branchNotes(before, after),
      ...leftOutNotes(session, [before, after]),
      ...elsewhereNotes(turns),
    ],
    outside: new Set(turns.flatMap((turn) => outsideOf(turn, followed))),
    present: session.store.isRemoved ? undefined : after,
  };
}

/** The disk, or the last checkpoint of a folder that is gone. */
async function latestState(session: Session, history: History, base: Checkpoint, turns: Turn[]): Promise<Snapshot> {
  const paths = turns.flatMap((turn) => turn.writes.map(({ path }) => path));
  if (!session.store.isRemoved) return takeSnapshot(session, { follow: [base], paths });
  const last = history.turn('last');
  const operation = history.operations.at(-1);
  const id =
    operation && operation.at > (last.endedAt ?? last.startedAt) ? operation.after : (last.after ?? last.before);
  return { checkpoint: await Checkpoint.load(session, id), followed: [] };
}

/** A left-out file that a later turn's file tool wrote goes back to what that tool first found. */
async function withSavedFiles(session: Session, base: Checkpoint, turns: Turn[]): Promise<Checkpoint> {
  const saved = new Map<string, Entry | undefined>();
  const seen = new Set<string>();
  for (const turn of turns) {
    const firsts = turn.outside.filter((path) => !seen.has(path));
    for (const { path } of turn.writes) seen.add(path);
    const before = firsts.length > 0 ? await Checkpoint.load(session, turn.before) : base;
    for (const path of firsts)
      if (!(await base.entry(path)) && (await before.knows(path))) saved.set(path, await before.entry(path));
  }
  return base.amend(saved);
}

function branchNotes(before: Checkpoint, after: Checkpoint): Note[] {
  const earlier = new Map(before.info.heads);
  return after.info.heads.flatMap(([root, { branch }]): Note[] => {
    const was = earlier.get(root);
    const name = (some?: string): string => (some === undefined ? 'no branch' : `the branch ${some}`);
    const message = `${root || 'The folder'} was on ${name(was?.branch)} and is now on ${name(branch)}. Turnback never switches branches.`;
    return was && was.branch !== branch ? [{ kind: 'branch-differs', message, paths: [] }] : [];
  });
}
