import { DamagedObject } from '../git/object-format';
import type { CheckpointId, Turn } from '../model';
import { paced } from '../pacer';
import { Checkpoint } from '../record/checkpoint';
import { sameEntry } from '../record/entry';
import type { History } from '../store/history';
import type { Session } from '../store/session';
import type { Step } from './step';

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

/** Marks each step whose file, at some time from `since` on, was changed by the person or by a chat other than `chat`. */
export async function markOtherAuthors(
  session: Session,
  history: History,
  steps: Step[],
  since: number,
  chat?: string,
): Promise<void> {
  const turns = history.turns.filter((turn) => (turn.endedAt ?? Infinity) >= since);
  const moments = momentsOf(history, turns).filter((moment) => moment.at >= since);
  const byPath = new Map(steps.map((step) => [step.path, step]));
  const runningAt = sweepOver(turns);
  const mark = (step: Step | undefined, running: Author[]): void => {
    if (!step) return;
    const announced = running.filter(({ wrote }) => wrote.has(step.path));
    const writers = announced.length > 0 ? announced : running;
    if (writers.length === 0) step.changedBy = 'person';
    else if (chat !== undefined && writers.some(({ turn }) => turn.chat !== chat)) step.changedBy ??= 'other-chat';
  };
  try {
    let last: Checkpoint | undefined;
    let running = runningAt(since);
    await paced(moments, async ({ at, checkpoint: id, endsOperation }) => {
      const checkpoint = await Checkpoint.load(session, id);
      if (last && !endsOperation)
        for (const { path } of (await last.compare(checkpoint)).changed) mark(byPath.get(path), running);
      [last, running] = [checkpoint, runningAt(at)];
    });
    await paced(steps, async (step) => {
      if (!last || ((await last.knows(step.path)) && !sameEntry(await last.entry(step.path), step.from)))
        mark(step, running);
    });
  } catch (error) {
    // Damage to a checkpoint in between costs the marks, not the operation.
    if (!(error instanceof DamagedObject)) throw error;
  }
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

function momentsOf(history: History, turns: Turn[]): Moment[] {
  const moments: Moment[] = [];
  for (const { startedAt, before, endedAt, after } of turns) {
    moments.push({ at: startedAt, checkpoint: before });
    if (endedAt !== undefined && after) moments.push({ at: endedAt, checkpoint: after });
  }
  for (const { at, before, after } of history.operations)
    moments.push({ at, checkpoint: before }, { at, checkpoint: after, endsOperation: true });
  return moments.sort((a, b) => a.at - b.at);
}
