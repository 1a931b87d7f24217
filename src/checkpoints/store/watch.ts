import fs from 'node:fs';
import path from 'node:path';
import { upwardsFrom } from '../../system/paths';
import type { DataDirectory } from './data-directory';
import { STORE_FILES } from './layout';
import { configFile } from './settings';
import type { Store } from './store';

const WATCHED = [STORE_FILES.journal, STORE_FILES.failure, STORE_FILES.record, STORE_FILES.shadow];
const SETTLE_MS = 50;

/** Calls back shortly after the history, the status or the settings change. An idle store costs nothing. */
export function watchStore(store: Store, listener: () => void): { dispose: () => void } {
  const names = [...WATCHED, path.basename(configFile(store.data))];
  return watchInData(store.data, store.directory, names, listener);
}

/** Calls back shortly after a file with one of these names changes in `deepest` or above, or a directory on the way there. */
export function watchInData(
  data: DataDirectory,
  deepest: string,
  fileNames: string[],
  listener: () => void,
): { dispose: () => void } {
  let watchers: fs.FSWatcher[] = [];
  let timer: NodeJS.Timeout | undefined;
  const unwatch = (): void => watchers.forEach((watcher) => watcher.close());
  const changed = (): void => {
    timer ??= setTimeout(() => {
      timer = undefined;
      // The directory may have been created or deleted, and a watch does not follow that.
      watch();
      listener();
    }, SETTLE_MS);
  };
  const downwards = upwardsFrom(deepest).reverse();
  const names = new Set([...fileNames, ...downwards.map((directory) => path.basename(directory))]);
  const watch = (): void => {
    unwatch();
    // What lies above the data directory is busy, and matters only until the data directory exists.
    const top = upwardsFrom(data.path).find((directory) => fs.existsSync(directory)) ?? data.path;
    // Parents first: a directory that is not there when its turn comes is announced by the watch above it.
    watchers = downwards.slice(downwards.indexOf(top)).flatMap((directory) => {
      try {
        return fs.watch(directory, (_, name) => (name === null || names.has(name)) && changed()).on('error', changed);
      } catch {
        return [];
      }
    });
  };
  watch();
  return {
    dispose: () => {
      clearTimeout(timer);
      unwatch();
    },
  };
}

/** Calls back when the folder itself may have gone. Nothing in its store changes then. */
export function watchForRemoval({ folder, isRemoved }: Store, listener: () => void): { dispose: () => void } {
  let watcher: fs.FSWatcher | undefined;
  try {
    const changed = (_: unknown, name: string | null): unknown => name === path.basename(folder) && listener();
    if (!isRemoved) watcher = fs.watch(path.dirname(folder), changed).on('error', listener);
  } catch {
    // The next look at the store finds out.
  }
  return { dispose: () => watcher?.close() };
}
