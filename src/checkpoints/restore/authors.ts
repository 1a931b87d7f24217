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
  const mark = (step: Step | undefined, from: number): void => {
    const running = turns.filter((turn) => turn.startedAt <= from && from < (turn.endedAt ?? Infinity));
    const isOwn = (turn: Turn): boolean => chat === undefined || turn.chat === chat;
    const wrote = (turn: Turn): boolean => turn.writes.some(({ path }) => path === step?.path);
    const writers = running.some(wrote) ? running.filter(wrote) : running;
    if (step && writers.length === 0) step.changedBy = 'person';
    else if (step && !writers.every(isOwn)) step.changedBy ??= 'other-chat';
  };
  try {
    let last: { checkpoint: Checkpoint; at: number } | undefined;
    for (const { at, checkpoint: id, endsOperation } of moments) {
      const checkpoint = await Checkpoint.load(session, id);
      if (last && !endsOperation)
        for (const { path } of (await last.checkpoint.compare(checkpoint)).changed) mark(byPath.get(path), last.at);
      last = { checkpoint, at };
    }
    await paced(steps, async (step) => {
      if (
        !last ||
        ((await last.checkpoint.knows(step.path)) && !sameEntry(await last.checkpoint.entry(step.path), step.from))
      )
        mark(step, last?.at ?? since);
    });
  } catch (error) {
    // Damage to a checkpoint in between costs the marks, not the operation.
    if (!(error instanceof DamagedObject)) throw error;
  }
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
