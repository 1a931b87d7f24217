import { isAtOrUnder } from '../../system/paths';
import { Disk } from '../disk/disk';
import type { History } from '../journal/history';
import type { CheckpointId } from '../model/history';
import { takeSnapshot } from '../record/snapshot';
import { Checkpoint } from '../session/checkpoint';
import type { Session } from '../session/session';
import { allThatHappened, changedPaths, type Happened } from './changed-paths';
import { pairRenames } from './git-diff';

// The turns and operations that changed one file, through its renames.

/** Something that changed the file, which had these names before and after it. */
export interface FileEvent extends Happened {
  from: string;
  path: string;
}

/** Oldest first. For a directory, whatever changed anything in it. */
export async function fileHistory(session: Session, history: History, path: string): Promise<FileEvent[]> {
  const happened = allThatHappened(history);
  const changed = await changedPaths(session, happened);
  const has = async (id: CheckpointId, file: string): Promise<boolean> =>
    (await (await Checkpoint.load(session, id)).entry(file)) !== undefined;
  const events: FileEvent[] = [];
  let name = await nameAtLastCheckpoint(session, happened.at(-1)?.after, path);
  // All of `happened` from here on has been looked at.
  for (let end = happened.length; end > 0;) {
    const index = lastChanging(happened, changed, name, end);
    const event = happened[index];
    // Between turns the person may have renamed it, so that it begins to exist with no event.
    const [oldest, newest] = [event?.after ?? happened[0]?.before, happened[end]?.before ?? happened[end - 1]?.after];
    if (oldest && newest && oldest !== newest && !(await has(oldest, name)) && (await has(newest, name))) {
      const gap = await firstWith(happened, index + 1, end, (id) => has(id, name));
      const from = await renamedFrom(session, happened[gap - 1]?.after, happened[gap]?.before, name);
      if (from !== undefined) {
        [name, end] = [from, gap];
        continue;
      }
    }
    if (!event) break;
    const isNew = !(await has(event.before, name));
    const from = (isNew ? await renamedFrom(session, event.before, event.after, name) : undefined) ?? name;
    events.push({ ...event, from, path: name });
    [name, end] = [from, index];
  }
  return events.reverse();
}

/** The file's name today, if a turn, an operation or the person has renamed it since a time. */
export async function laterNameOf(session: Session, history: History, path: string, since: number): Promise<string> {
  const later = allThatHappened(history).filter(({ endedAt }) => endedAt > since);
  const ids = later.flatMap(({ before, after }) => [before, after]);
  let name = path;
  for (const [i, id] of ids.slice(1).entries()) {
    const [before, after] = [await Checkpoint.load(session, ids[i] ?? id), await Checkpoint.load(session, id)];
    if (!(await before.entry(name)) || (await after.entry(name))) continue;
    const changes = await pairRenames(session, (await before.compare(after)).changed);
    name = changes.find(({ from }) => from === name)?.path ?? name;
  }
  return name;
}

function lastChanging(happened: Happened[], changed: Map<Happened, string[]>, name: string, end: number): number {
  for (let i = end - 1, each; (each = happened[i]); i--)
    if (changed.get(each)?.some((path) => isAtOrUnder(path, name))) return i;
  return -1;
}

/** The first index up to `high` whose before checkpoint passes the test. All later ones pass it too. */
async function firstWith(
  happened: Happened[],
  low: number,
  high: number,
  test: (id: CheckpointId) => Promise<boolean>,
): Promise<number> {
  while (low < high) {
    const middle = (low + high) >> 1;
    if (await test(happened[middle]?.before ?? '')) high = middle;
    else low = middle + 1;
  }
  return low;
}

export async function nameAtLastCheckpoint(
  session: Session,
  id: CheckpointId | undefined,
  path: string,
): Promise<string> {
  const last = id && (await Checkpoint.load(session, id));
  const isNew =
    last && !(await last.entry(path)) && (await last.knows(path)) && !new Disk(session.store.folder).lacks(path);
  if (!isNew) return path;
  return (await sourceOf(session, last, (await takeSnapshot(session)).checkpoint, path)) ?? path;
}

async function renamedFrom(
  session: Session,
  before: CheckpointId | undefined,
  after: CheckpointId | undefined,
  path: string,
): Promise<string | undefined> {
  if (!before || !after) return undefined;
  return sourceOf(session, await Checkpoint.load(session, before), await Checkpoint.load(session, after), path);
}

async function sourceOf(
  session: Session,
  before: Checkpoint,
  after: Checkpoint,
  path: string,
): Promise<string | undefined> {
  const { changed } = await before.compare(after);
  const candidates = changed.filter((change) => !change.after || change.path === path);
  return (await pairRenames(session, candidates)).find((change) => change.path === path)?.from;
}
