import { paced } from '../../system/pacer';
import { withReader } from '../access/access';
import { sameEntry, type Entry } from '../git/entry';
import { readHistory } from '../journal/journal';
import type { CheckpointId, Step, Turn } from '../model/history';
import { lastRecordedIn, spanOf } from '../model/points';
import { Checkpoint } from '../session/checkpoint';
import type { Session } from '../session/session';
import type { Store } from '../store/store';

// One file through the steps of one turn.

/** A file as a turn began with it, or as a step or the turn left it. */
export interface StepVersion {
  entry?: Entry;
  step?: Step;
}

/** Oldest first, and only those that differ from the one before. */
export async function stepVersions(session: Session, turn: Turn, path: string): Promise<StepVersion[]> {
  const versions: StepVersion[] = [];
  const points: { after: CheckpointId; step?: Step }[] = [
    { after: turn.before },
    ...stepsThatMayChange(turn, path).map((step) => ({ after: step.after, step })),
    { after: lastRecordedIn(spanOf(turn)).checkpoint },
  ];
  await paced(points, async ({ after, step }) => {
    const entry = await (await Checkpoint.load(session, after)).entry(path);
    if (versions.length === 0 || entry?.oid !== versions.at(-1)?.entry?.oid) versions.push({ entry, step });
  });
  return versions;
}

/** The numbers of a turn's steps that changed a file. Each left one version of it. */
export function stepsChanging(store: Store, turn: number, path: string): Promise<number[]> {
  return withReader(store, async (session) => {
    const numbers: number[] = [];
    await paced(readHistory(store).turn(turn).steps, async (step) => {
      const [before, after] = [await Checkpoint.load(session, step.before), await Checkpoint.load(session, step.after)];
      const isKnown = (await before.knows(path)) && (await after.knows(path));
      if (isKnown && !sameEntry(await before.entry(path), await after.entry(path))) numbers.push(step.number);
    });
    return numbers;
  });
}

/**
 * A file tool's step holds only the files that its call announced, which spares reading most steps. With no
 * announcement in its time, the call's first hook failed, and the step may hold any file.
 */
function stepsThatMayChange({ steps, writes }: Turn, path: string): Step[] {
  const announcedAt = { anyFile: 0, thisFile: 0 };
  let next = 0;
  return steps.filter(({ by, since, endedAt }) => {
    for (let write = writes[next]; write && write.at <= endedAt; write = writes[++next]) {
      announcedAt.anyFile = write.at;
      if (write.path === path) announcedAt.thisFile = write.at;
    }
    return by !== 'file' || announcedAt.thisFile >= since || announcedAt.anyFile < since;
  });
}
