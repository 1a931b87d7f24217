// Reading and storing the baseline. Nothing is done for it while a turn is recorded: whoever reads it catches up.
import { withReader, withWriter } from '../../access/access';
import { checkSeal } from '../../access/repair';
import { DamagedObject } from '../../git/object-format';
import { TREE } from '../../git/trees';
import type { History } from '../../journal/history';
import { readHistory } from '../../journal/journal';
import { linesAfter, readLines } from '../../journal/journal-file';
import type { JournalLine } from '../../journal/records';
import { takeSnapshot } from '../../record/snapshot';
import type { Checkpoint } from '../../session/checkpoint';
import { copyObjects } from '../../session/copy-objects';
import { Writer, type Session } from '../../session/session';
import { STORE_FILES } from '../../store/layout';
import type { Store } from '../../store/store';
import { Baseline } from './baseline';
import { replayFormat1 } from './format-1';
import { Replay } from './replay';
import { StoredBaseline } from './stored-baseline';

/** A reader stores a catching up that took longer, so that the next one need not repeat it. */
const WORTH_STORING_MS = 100;

/** Up to the disk. `present` is a snapshot that the caller has taken already. */
export async function currentBaseline(session: Session, history: History, present?: Checkpoint): Promise<Baseline> {
  const began = Date.now();
  const { baseline, isBehind } = await recordedBaseline(session, history);
  if (isBehind && Date.now() - began > WORTH_STORING_MS && !(session instanceof Writer))
    await storeIfIdle(baseline, history);
  const { seen, leftOut } = baseline.stored;
  // A folder whose recording is off is not looked at, since keeping would store what was seen.
  if (!seen || session.store.isRemoved || !session.settings.recording) return baseline;
  const paths = [...leftOut, ...history.running.flatMap(({ outside }) => outside)];
  for (const path of baseline.pending.keys()) if (seen.info.absent.includes(path)) paths.push(path);
  const now =
    present && paths.length === 0
      ? present
      : (await takeSnapshot(session, { paths, follow: history.running.length > 0 ? [seen] : [] })).checkpoint;
  await new Replay(baseline, history).reachDisk(now);
  return baseline;
}

/** Up to the journal's end. A damaged baseline is worked out again, and what was kept is then listed once more. */
export async function recordedBaseline(
  session: Session,
  history: History,
): Promise<{ baseline: Baseline; isBehind: boolean }> {
  const { baseline: record, lastAt } = history.state;
  const journal = session.store.file(STORE_FILES.journal);
  const known = (lines: JournalLine[]): JournalLine[] => lines.filter(({ at }) => at <= lastAt);
  const stored =
    record &&
    (await StoredBaseline.load(session, record.tree).catch((error: unknown) => {
      if (!(error instanceof DamagedObject)) throw error;
      return undefined;
    }));
  const baseline = new Baseline(stored ?? new StoredBaseline(session));
  const lines = known(stored ? linesAfter(journal, record.at) : readLines(journal, 0).lines);
  await new Replay(baseline, history).follow(stored ? lines : await replayFormat1(baseline, history, lines));
  return { baseline, isBehind: lines.some(({ type }) => type !== 'pruned') };
}

/** For upkeep, so that no reader has more than its interval to catch up on. It holds the lock only to store. */
export function catchUpBaseline(store: Store): Promise<void> {
  return withReader(store, async (session) => {
    const history = readHistory(store);
    const { baseline, isBehind } = await recordedBaseline(session, history);
    if (isBehind && baseline.stored.seen) await storeIfIdle(baseline, history);
  });
}

/** It must have been brought up to the journal's end under this lock. */
export async function storeBaseline(writer: Writer, stored: StoredBaseline, { byPerson = false } = {}): Promise<void> {
  checkSeal(writer);
  const { session } = stored;
  const tree = await stored.write();
  if (session !== writer) {
    await session.objects.flush();
    await copyObjects(session, writer, [{ mode: TREE, oid: tree }]);
  }
  await writer.objects.flush();
  writer.journal.append({ type: 'baseline', tree, byPerson: byPerson || undefined });
}

/** Only saves time, so it waits for no lock and may fail. Reading never migrates a store. */
async function storeIfIdle(baseline: Baseline, history: History): Promise<void> {
  const { store } = baseline.session;
  if (!store.isCurrent) return;
  const save = (writer: Writer): Promise<void> | undefined =>
    writer.journal.recent.state.lastAt === history.state.lastAt ? storeBaseline(writer, baseline.stored) : undefined;
  await withWriter(store, save, 0).catch(() => undefined);
}
