// A first scan starts from the repository's index, as if that were an earlier scan. Then it has to do no more for most
// files than a later scan would: compare each directory's names.
import { paced } from '../../system/pacer';
import { nameOf, parentOf } from '../../system/paths';
import { hasImpliedPermissions } from '../git/entry';
import type { IndexEntry } from '../git/index-file';
import { gitModeOf, type Stamp } from '../git/stamp';
import { Checkpoint } from '../session/checkpoint';
import type { Session } from '../session/session';
import { isUntouched, takeBlobs } from './borrow';
import { Listing, packNames, type DirectoryRecord } from './listing';
import { canGitCheck, emptyScanState, type ScanState } from './scan-state';
import { stampsOnThread } from './stamps-on-thread';

/** With fewer files, starting a thread takes longer than it saves. */
const MANY_FILES = 1000;

export async function seedFromIndex(session: Session): Promise<ScanState> {
  const repository = await session.repository('');
  const { index, stamp: written } = (await repository?.index()) ?? {};
  const entries = index?.plainEntries(repository?.folderPath) ?? [];
  if (!repository?.usesSha1 || !written || entries.length < MANY_FILES) return emptyScanState();
  const lookedAt = Date.now();
  const paths = entries.map(({ path }) => path);
  const [stampAt, isStored] = await Promise.all([
    stampsOnThread(session.store.folder, paths).catch(() => undefined),
    takeBlobs(session, repository, entries, repository.folderPath),
  ]);
  const seeded: IndexEntry[] = [];
  await paced(entries.entries(), ([i, entry]) => {
    const stamp = isStored[i] ? stampAt?.(i) : undefined;
    if (stamp && canGitCheck({ path: entry.path, stamp, lookedAt }) && isAsIndexed(entry.stamp, stamp, written))
      seeded.push(entry);
  });
  if (seeded.length === 0) return emptyScanState();

  const files = await session.trees.writeSorted(seeded, ({ oid, stamp }) => ({ oid, mode: gitModeOf(stamp) }));
  return { ...emptyScanState(), listing: listingOf(seeded), checkpoint: Checkpoint.of(session, files).id, seeded };
}

/** A file that needs any more than its index entry, such as its bits, is left to the scan. */
function isAsIndexed(indexed: Stamp, stamp: Stamp, written: Stamp): boolean {
  return (
    isUntouched(indexed, stamp, written) &&
    gitModeOf(stamp) === gitModeOf(indexed) &&
    hasImpliedPermissions(stamp, true)
  );
}

function listingOf(entries: IndexEntry[]): Listing {
  const names = new Map<string, string[]>();
  let [directory, siblings] = ['/', [] as string[]];
  for (const { path } of entries) {
    // In git's order, most files follow one of the same directory.
    if (path.lastIndexOf('/') !== directory.length || !path.startsWith(directory)) {
      directory = parentOf(path);
      names.set(directory, (siblings = names.get(directory) ?? []));
    }
    siblings.push(nameOf(path));
  }
  const directories = new Map<string, DirectoryRecord>();
  for (const [directory, tracked] of names)
    directories.set(directory, { stamp: [], key: '', files: packNames({ tracked }) });
  return new Listing(directories);
}
