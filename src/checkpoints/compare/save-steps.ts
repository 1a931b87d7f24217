import { paced } from '../../system/pacer';
import type { CheckpointId, Save, Step, Turn } from '../model/history';
import { Checkpoint } from '../session/checkpoint';
import type { Session } from '../session/session';

// Which step holds a save. The clock cannot tell, since a checkpoint can fall between a save's start and its write.

/** The saves that a call's step took in before they were reported. */
export async function savesIn(session: Session, turn: Turn, step: Step): Promise<Save[]> {
  const found: Save[] = [];
  await paced(turn.saves, async (save) => {
    if (!save.isStep && mayHold(step, save) && (await stepThatTookIn(session, turn, save)) === step) found.push(save);
  });
  return found;
}

/** The saves that were not yet in the folder as it was recorded at a time. */
export async function savesAfter(session: Session, turn: Turn, since: number): Promise<Save[]> {
  if (turn.startedAt >= since) return turn.saves;
  const reached = turn.steps.findIndex(({ endedAt }) => endedAt === since);
  if (reached < 0) return turn.saves.filter(({ at }) => at > since);
  // A save is noted just before its own step is.
  const typedUntil = turn.steps.slice(0, reached + 1).findLast(({ by }) => by === 'person')?.endedAt ?? 0;
  const isLater = async (save: Save): Promise<boolean> => {
    if (save.isStep) return save.notedAt > typedUntil;
    return save.at > since || ((await stepThatTookIn(session, turn, save))?.endedAt ?? 0) > since;
  };
  const found: Save[] = [];
  await paced(turn.saves, async (save) => {
    if (await isLater(save)) found.push(save);
  });
  return found;
}

async function stepThatTookIn(session: Session, turn: Turn, save: Save): Promise<Step | undefined> {
  const versionIn = async (id: CheckpointId): Promise<string | undefined> =>
    (await (await Checkpoint.load(session, id)).entry(save.path))?.oid;
  const unsaved = await versionIn(save.before);
  for (const step of turn.steps.filter((each) => mayHold(each, save))) {
    const version = await versionIn(step.after);
    if (version !== unsaved && version !== (await versionIn(step.before))) return step;
  }
  return undefined;
}

function mayHold({ by, since, endedAt }: Step, { at, notedAt }: Save): boolean {
  return by !== 'person' && endedAt >= at && since <= notedAt;
}
