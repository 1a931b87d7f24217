// Deletes what killed processes left behind. Any of it may hold a prompt or a file's content.
import path from 'node:path';
import { namesIn, remove, statOf } from '../../system/files';
import { fanOutDirectories } from '../git/object-directory';
import { isLiveReader, storedObjects, type Writer } from '../session/session';
import { STORE_FILES } from '../store/layout';
import type { Store } from '../store/store';

const TEMPORARY = /\.tmp$|^tmp_/;
/** No live process keeps a temporary file for this long. */
const ABANDONED_MS = 2 * 3600_000;
/** Written without the store's lock, so their temporary files may be in use. They hold no prompt and no content. */
const WRITTEN_BY_ANYONE = /^(format|folder|failure|preview-failure|damage|lock|run|compacting)\./;

/** For the holder of both the store's lock and the compaction's, who knows that no such file but `own` is in use. */
export function sweepLeftovers({ store, scratchRoot }: Writer, own: string): void {
  const inStore = namesIn(store.directory).filter((name) => TEMPORARY.test(name) && !WRITTEN_BY_ANYONE.test(name));
  const scratch = namesIn(store.file(STORE_FILES.scratch)).filter((name) => !isLiveReader(name));
  const leftovers = [
    ...inStore.map((name) => store.file(name)),
    ...scratch.map((name) => store.file(STORE_FILES.scratch, name)),
    ...objectDirectories(store).flatMap((directory) => filesIn(directory, TEMPORARY)),
  ];
  for (const file of leftovers) if (file !== own && file !== scratchRoot) remove(file);
}

/** Needs no lock, since it goes by age. */
export function sweepAbandoned(store: Store): void {
  sweepOld(store.file(STORE_FILES.scratch), /./);
  for (const directory of [store.directory, ...objectDirectories(store)]) sweepOld(directory);
}

export function sweepOld(directory: string, pattern = TEMPORARY): void {
  for (const file of filesIn(directory, pattern))
    if (Date.now() - Number(statOf(file)?.mtimeMs ?? Date.now()) > ABANDONED_MS) remove(file);
}

function objectDirectories(store: Store): string[] {
  const objects = storedObjects(store);
  return [objects, ...['pack', ...fanOutDirectories(objects)].map((name) => path.join(objects, name))];
}

function filesIn(directory: string, pattern: RegExp): string[] {
  return namesIn(directory)
    .filter((name) => pattern.test(name))
    .map((name) => path.join(directory, name));
}
