import { readRecord, replaceFile } from '../../system/files';
import { markDamaged, repairIfNeeded } from '../access/repair';
import { Disk } from '../disk/disk';
import { DamagedObject } from '../git/object-format';
import { requireWorkingGit } from '../git/version';
import { readHistory } from '../journal/journal';
import { lastRecordedIn, spanOf } from '../model/points';
import { staleInIndex, startIndexCheck, type IndexCheck } from '../scan/index-check';
import type { Omission } from '../scan/listing';
import { scan, type Scanned } from '../scan/scan';
import { emptyScanState, loadScanState, saveScanState, type ScanState } from '../scan/scan-state';
import { Checkpoint } from '../session/checkpoint';
import { Writer, type Session } from '../session/session';
import { STORE_FILES } from '../store/layout';

export interface SnapshotOptions {
  /** Files that these hold are recorded even if a rule or a limit now leaves them out. */
  follow?: Checkpoint[];
  /** And so are these. */
  paths?: string[];
  /** Fail when the folder is over its limits, in place of leaving out all that is new. */
  strict?: boolean;
}

export interface Snapshot {
  checkpoint: Checkpoint;
  /** The files that it holds only because it was asked to. */
  followed: string[];
  /** What it left out, and why. Missing unless it comes straight from a scan. */
  omissions?: ReadonlyMap<string, Omission>;
  /** Every directory that the scan listed. */
  directories?: () => Iterable<string>;
}

/** The folder as it is now. A writer's snapshot is in the store when this returns; a reader's lasts for its session. */
export async function takeSnapshot(session: Session, options: SnapshotOptions = {}): Promise<Snapshot> {
  const writer = session instanceof Writer ? session : undefined;
  const started = startIndexCheck(session);
  if (writer) await repairIfNeeded(writer);
  const { state, checkpoint, heavy, dead, omissions } = await scanFrom(
    session,
    loadScanState(session.store),
    options,
    started,
  ).catch(async (error: unknown) => {
    if (!(error instanceof DamagedObject)) throw error;
    await requireWorkingGit(session.shadow);
    markDamaged(session.store, 'corrupt');
    if (writer) await repairIfNeeded(writer);
    return scanFrom(session, emptyScanState(), options);
  });
  if (writer) {
    await checkpoint.keep(writer);
    if (heavy.size > heavyDirectories(session).size)
      replaceFile(session.store.file(STORE_FILES.heavy), JSON.stringify({ folders: [...heavy] }));
    saveScanState(writer, state, dead);
  }
  return {
    checkpoint,
    followed: state.listing.followed(),
    omissions,
    directories: () => state.listing.directories.keys(),
  };
}

/** Directories that were once over the limits, and stay out until a `.turnbackignore` line includes them. */
export function heavyDirectories(session: Session): Set<string> {
  return new Set(readRecord<{ folders: string[] }>(session.store.file(STORE_FILES.heavy), 'folders')?.folders);
}

async function scanFrom(
  session: Session,
  earlier: ScanState,
  options: SnapshotOptions,
  started?: IndexCheck,
): Promise<Scanned & { dead: string[] }> {
  // The first scan also checks that git works.
  const reported = earlier.checkpoint
    ? staleInIndex(session, earlier, started)
    : requireWorkingGit(session.shadow).then(() => []);
  const stale = reported.then((paths) => paths ?? earlier.listing.all());
  // It is awaited with the walk; until then a failure must not count as unhandled.
  stale.catch(() => undefined);
  const forced = new Set(options.paths);
  const lenient = !options.strict;
  const known = earlier.checkpoint ? undefined : await lastRecorded(session);
  let scanned = await scan(session, earlier, { forced, heavy: heavyDirectories(session), stale, lenient, known });

  const { dropped } = scanned;
  const asked = forced.size;
  for (const base of options.follow ?? [])
    for (const path of await lostFrom(base, scanned.checkpoint)) forced.add(path);
  if (forced.size > asked)
    scanned = await scan(session, scanned.state, { forced, heavy: scanned.heavy, stale: Promise.resolve([]), lenient });

  const { state } = scanned;
  const indexed = await reported;
  // Every file has been looked at afresh, so an index that failed is no longer needed.
  if (!indexed) state.index = undefined;
  const checkpoint = await withAbsences(
    session,
    scanned.checkpoint,
    [...forced].filter((path) => !state.listing.kindOf(path)),
  );
  const dead = [...new Set([...(indexed ?? []), ...dropped])].filter((path) => !state.recent.has(path));
  return { ...scanned, checkpoint, dead };
}

/** Records as absent the followed files that are gone, even where a left-out path now covers them. */
function withAbsences(session: Session, checkpoint: Checkpoint, unlisted: string[]): Promise<Checkpoint> {
  const disk = new Disk(session.store.folder);
  return checkpoint.amend(new Map(unlisted.filter((path) => disk.lacks(path)).map((path) => [path, undefined])));
}

/** For a scan with no cache: the last checkpoint's files are not new, so they count towards no limit. */
async function lastRecorded(session: Session): Promise<Set<string>> {
  const last = readHistory(session.store).entries.at(-1);
  try {
    const files = last ? await (await Checkpoint.load(session, lastRecordedIn(spanOf(last)).checkpoint)).all() : [];
    return new Set(files.map(({ path }) => path));
  } catch (error) {
    if (error instanceof DamagedObject) return new Set();
    throw error;
  }
}

/** A damaged base fails when it is compared, and must not stop the recording. */
async function lostFrom(base: Checkpoint, now: Checkpoint): Promise<string[]> {
  try {
    return (await base.compare(now)).lost;
  } catch (error) {
    if (error instanceof DamagedObject) return [];
    throw error;
  }
}
