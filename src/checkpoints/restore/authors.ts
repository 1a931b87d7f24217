import { paced } from '../../system/pacer';
import type { Change } from '../compare/comparison';
import { savesAfter } from '../compare/save-steps';
import { sameEntry } from '../git/entry';
import { DamagedObject } from '../git/object-format';
import type { History } from '../journal/history';
import type { CheckpointId, Save, Turn } from '../model/history';
import { Checkpoint } from '../session/checkpoint';
import type { Session } from '../session/session';
import type { PlannedEdit } from './draft';
import { diffOf } from './hunks';

interface Moment {
  at: number;
  checkpoint: CheckpointId;
  endsOperation?: boolean;
}

interface Author {
  turn: Turn;
  /** The paths that its file tools announced. */
  wrote: Set<string>;
}

/** A file's two versions around a change. Undefined if they are not known. */
type Versions = () => Promise<Pick<Change, 'before' | 'after'> | undefined>;

/**
 * Marks each edit whose file, at some time from `since` on, was changed by the person or by a chat other than `chat`.
 * In the files of `narrowed`, which are edited only in some hunks, the person's changes elsewhere do not count.
 */
export async function markOtherAuthors(
  session: Session,
  history: History,
  edits: PlannedEdit[],
  { since, chat, narrowed }: { since: number; chat?: string; narrowed: ReadonlySet<string> },
): Promise<void> {
  const turns = history.turns.filter((turn) => (turn.endedAt ?? Infinity) >= since);
  const moments = momentsOf(history, turns, since).filter((moment) => moment.at >= since);
  const byPath = new Map(edits.map((edit) => [edit.path, edit]));
  const runningAt = sweepOver(turns);
  const byHand = new Map<PlannedEdit, Versions[]>();
  const mark = (path: string, running: Author[], versions: Versions): void => {
    const edit = byPath.get(path);
    if (!edit) return;
    const announced = running.filter(({ wrote }) => wrote.has(path));
    const writers = announced.length > 0 ? announced : running;
    if (writers.length > 0) {
      if (chat !== undefined && writers.some(({ turn }) => turn.chat !== chat)) edit.changedBy ??= 'other-chat';
    } else if (!narrowed.has(path)) edit.changedBy = 'person';
    else if (!byHand.get(edit)?.push(versions)) byHand.set(edit, [versions]);
  };
  try {
    for (const turn of turns)
      for (const { path, save } of await savesSince(session, turn, since))
        mark(path, [], async () => save && versionsOf(session, save));
    let last: Checkpoint | undefined;
    let running = runningAt(since);
    await paced(moments, async ({ at, checkpoint: id, endsOperation }) => {
      const checkpoint = await Checkpoint.load(session, id);
      if (last && !endsOperation)
        for (const change of (await last.compare(checkpoint)).changed)
          mark(change.path, running, () => Promise.resolve(change));
      [last, running] = [checkpoint, runningAt(at)];
    });
    await paced(edits, async ({ path, from }) => {
      const change = last && { before: await last.entry(path), after: from };
      if (!last || ((await last.knows(path)) && !sameEntry(change?.before, from)))
        mark(path, running, () => Promise.resolve(change));
    });
    for (const [edit, changes] of byHand) if (await undoesAny(session, edit, changes)) edit.changedBy = 'person';
  } catch (error) {
    // Damage to a checkpoint in between costs the marks, not the operation.
    if (!(error instanceof DamagedObject)) throw error;
  }
}

/** Format 1 noted only which files were saved. */
async function savesSince(session: Session, turn: Turn, since: number): Promise<{ path: string; save?: Save }[]> {
  const { startedAt, saves, savedByPerson } = turn;
  const known = new Set(saves.map(({ path }) => path));
  return [
    ...(await savesAfter(session, turn, since)).map((save) => ({ path: save.path, save })),
    ...savedByPerson.filter((path) => startedAt >= since && !known.has(path)).map((path) => ({ path })),
  ];
}

async function versionsOf(session: Session, { path, before, after }: Save): ReturnType<Versions> {
  const [earlier, later] = [await Checkpoint.load(session, before), await Checkpoint.load(session, after)];
  return { before: await earlier.entry(path), after: await later.entry(path) };
}

/** Lines are told by their text, so an equal line elsewhere counts too. That costs only a question. */
async function undoesAny(session: Session, { path, from, to }: PlannedEdit, changes: Versions[]): Promise<boolean> {
  const planned = await changedLines(session, { path, before: from, after: to });
  for (const versions of changes) {
    const change = await versions();
    const own = change && (await changedLines(session, { path, before: change.before, after: change.after }));
    if (!planned || !own) return true;
    if ([...own.added].some((line) => planned.removed.has(line))) return true;
    if ([...own.removed].some((line) => planned.added.has(line))) return true;
  }
  return false;
}

async function changedLines(
  session: Session,
  change: Change,
): Promise<Record<'added' | 'removed', Set<string>> | undefined> {
  const diff = await diffOf(session, change);
  if (!diff) return undefined;
  const { before, after, hunks } = diff;
  return {
    added: new Set(hunks.flatMap(({ afterStart, afterLines }) => after.slice(afterStart, afterStart + afterLines))),
    removed: new Set(
      hunks.flatMap(({ beforeStart, beforeLines }) => before.slice(beforeStart, beforeStart + beforeLines)),
    ),
  };
}

/** Says which turns ran at a time, in one pass over them. The times must not go back from call to call. */
function sweepOver(turns: Turn[]): (at: number) => Author[] {
  const waiting = [...turns].sort((a, b) => b.startedAt - a.startedAt);
  let running: Author[] = [];
  return (at) => {
    const begun = [];
    for (let turn; (turn = waiting.at(-1)) && turn.startedAt <= at; waiting.pop())
      begun.push({ turn, wrote: new Set(turn.writes.map(({ path }) => path)) });
    return (running = [...running, ...begun].filter(({ turn }) => at < (turn.endedAt ?? Infinity)));
  };
}

function momentsOf(history: History, turns: Turn[], since: number): Moment[] {
  const moments: Moment[] = [];
  for (const { startedAt, before, endedAt, after, steps } of turns) {
    moments.push({ at: startedAt, checkpoint: before });
    const step = steps.find((candidate) => candidate.endedAt === since);
    if (step) moments.push({ at: since, checkpoint: step.after });
    if (endedAt !== undefined && after) moments.push({ at: endedAt, checkpoint: after });
  }
  for (const entry of history.entries)
    if (entry.kind === 'checkpoint') moments.push({ at: entry.at, checkpoint: entry.checkpoint });
  for (const { at, before, after } of history.operations)
    moments.push({ at, checkpoint: before }, { at, checkpoint: after, endsOperation: true });
  return moments.sort((a, b) => a.at - b.at);
}
