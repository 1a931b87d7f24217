import { readRecord, replaceFile } from '../../system/files';
import { paced } from '../../system/pacer';
import { withReader } from '../access/access';
import { DamagedObject } from '../git/object-format';
import type { History } from '../journal/history';
import { readHistory } from '../journal/journal';
import type { CheckpointId, Turn } from '../model/history';
import { lastRecordedIn, spanOf } from '../model/points';
import { Checkpoint } from '../session/checkpoint';
import type { Session } from '../session/session';
import { STORE_FILES } from '../store/layout';
import type { Store } from '../store/store';

// Which paths each turn and operation changed. It is cached, so that a search compares only what is new.

/** A longer list, as from a pull, is not cached. */
const MOST_CACHED_PATHS = 500;

const WORTH_SAVING = 20;

/** A turn or an operation, with both of its checkpoints. */
export interface Happened {
  before: CheckpointId;
  /** For a turn with no end, its last step's. */
  after: CheckpointId;
  startedAt: number;
  endedAt: number;
  /** Missing for an operation. */
  turn?: Turn;
}

/** In the order in which they ended. */
export function allThatHappened({ turns, operations }: History): Happened[] {
  const ofTurns = turns.map((turn): Happened => {
    const end = lastRecordedIn(spanOf(turn));
    return { before: turn.before, after: end.checkpoint, startedAt: turn.startedAt, endedAt: end.at, turn };
  });
  const ofOperations = operations.map(({ before, after, at }) => ({ before, after, startedAt: at, endedAt: at }));
  return [...ofTurns, ...ofOperations].sort((a, b) => a.endedAt - b.endedAt);
}

/** Commits and pulls included. One whose checkpoint is damaged has none. */
export async function changedPaths(session: Session, happened: Happened[]): Promise<Map<Happened, string[]>> {
  const file = session.store.file(STORE_FILES.changedPaths);
  const cached = readRecord<{ pairs: Record<string, string[] | undefined> }>(file, 'pairs')?.pairs ?? {};
  const found = new Map<Happened, string[]>();
  const keyOf = ({ before, after }: Happened): string => before.slice(0, 12) + after.slice(0, 12);
  const current: typeof cached = {};
  let added = 0;
  await paced(happened, async (each) => {
    const known = each.before === each.after ? [] : cached[keyOf(each)];
    const paths = known ?? (await compared(session, each));
    found.set(each, paths ?? []);
    if (!paths || paths.length > MOST_CACHED_PATHS || each.turn?.state === 'running') return;
    current[keyOf(each)] = paths;
    if (!known) added++;
  });
  // Comparing a few again costs less than writing the file. The paths of a deleted turn must not stay in it.
  if (added >= WORTH_SAVING || Object.keys(cached).some((key) => !current[key])) save(file, current);
  return found;
}

/** For upkeep, so that no blame or search has more than its interval to catch up on. */
export async function catchUpChangedPaths(store: Store): Promise<void> {
  await withReader(store, (session) => changedPaths(session, allThatHappened(readHistory(store))));
}

async function compared(session: Session, { before, after }: Happened): Promise<string[] | undefined> {
  try {
    const { changed } = await (await Checkpoint.load(session, before)).compare(await Checkpoint.load(session, after));
    // Each checkpoint's trees are needed once, and all of a long history's would fill the memory.
    session.trees.forget();
    return changed.map(({ path }) => path);
  } catch (error) {
    if (error instanceof DamagedObject) return undefined;
    throw error;
  }
}

function save(file: string, pairs: object): void {
  try {
    replaceFile(file, JSON.stringify({ pairs }));
  } catch {
    // The history must stay readable on a full disk.
  }
}
