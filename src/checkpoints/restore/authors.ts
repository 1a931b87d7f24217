import { paced } from '../../system/pacer';
import { sameEntry } from '../git/entry';
import { DamagedObject } from '../git/object-format';
import type { History } from '../journal/history';
import type { CheckpointId, Turn } from '../model/history';
import { Checkpoint } from '../session/checkpoint';
import type { Session } from '../session/session';
import type { PlannedEdit } from './draft';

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

/** Marks each edit whose file, at some time from `since` on, was changed by the person or by a chat other than `chat`. */
export async function markOtherAuthors(
  session: Session,
  history: History,
  edits: PlannedEdit[],
  since: number,
  chat?: string,
): Promise<void> {
  const turns = history.turns.filter((turn) => (turn.endedAt ?? Infinity) >= since);
  const moments = momentsOf(history, turns, since).filter((moment) => moment.at >= since);
  const byPath = new Map(edits.map((edit) => [edit.path, edit]));
  const runningAt = sweepOver(turns);
  const mark = (edit: PlannedEdit | undefined, running: Author[]): void => {
    if (!edit) return;
    const announced = running.filter(({ wrote }) => wrote.has(edit.path));
    const writers = announced.length > 0 ? announced : running;
    if (writers.length === 0) edit.changedBy = 'person';
    else if (chat !== undefined && writers.some(({ turn }) => turn.chat !== chat)) edit.changedBy ??= 'other-chat';
  };
  for (const { path } of turns.flatMap((turn) => savesSince(turn, since))) mark(byPath.get(path), []);
  try {
    let last: Checkpoint | undefined;
    let running = runningAt(since);
    await paced(moments, async ({ at, checkpoint: id, endsOperation }) => {
      const checkpoint = await Checkpoint.load(session, id);
      if (last && !endsOperation)
        for (const { path } of (await last.compare(checkpoint)).changed) mark(byPath.get(path), running);
      [last, running] = [checkpoint, runningAt(at)];
    });
    await paced(edits, async (edit) => {
      if (!last || ((await last.knows(edit.path)) && !sameEntry(await last.entry(edit.path), edit.from)))
        mark(edit, running);
    });
  } catch (error) {
    // Damage to a checkpoint in between costs the marks, not the operation.
    if (!(error instanceof DamagedObject)) throw error;
  }
}

function savesSince({ startedAt, saves, savedByPerson }: Turn, since: number): { path: string }[] {
  return startedAt >= since ? savedByPerson.map((path) => ({ path })) : saves.filter(({ at }) => at > since);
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
