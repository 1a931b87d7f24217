import path from 'node:path';
import { Failure } from '../../system/faults';
import { digest, namesIn, realPathOf } from '../../system/files';
import { relativeTo, upwardsFrom } from '../../system/paths';
import { repositoryAround } from '../git/repository-location';
import type { UnsafeFolder } from '../model/faults';
import type { DataDirectory } from './data-directory';
import { identityOf, isSurelySame, mayBeSame, statDirectory } from './identity';
import { followWorktreeMove } from './relatives';
import { readFolderRecord, registry, Store, type FolderRecord, type Registered } from './store';

/** The store of the nearest known folder at or above `start` within its repository, else of `start` itself. */
export function findStore(data: DataDirectory, start: string): Store {
  const directory = realPathOf(path.resolve(start));
  const registered = registry(data);
  const known = nearestKnown(data, registered, directory);
  known?.checkFormat();
  return known ?? storeFor(data, registered, directory);
}

export function storeAt(data: DataDirectory, folder: string): Store {
  return storeFor(data, registry(data), realPathOf(path.resolve(folder)));
}

/** The known folder that holds a file, which need not exist yet. */
export function knownStoreFor(data: DataDirectory, file: string): Store | undefined {
  const directory = upwardsFrom(realPathOf(path.dirname(file))).find(statDirectory);
  return directory === undefined ? undefined : nearestKnown(data, registry(data), directory);
}

export function storeById(data: DataDirectory, id: string): Store | undefined {
  const record = readFolderRecord(path.join(data.stores, id));
  return record && new Store(data, id, record.path);
}

export function requireStore(data: DataDirectory, id: string): Store {
  const store = storeById(data, id);
  if (!store) throw new Failure({ kind: 'history-deleted' });
  return followWorktreeMove(store);
}

/** The store that holds this one's history now: itself, or the one that adopted it. */
export function storeWithHistoryOf(data: DataDirectory, id: string): Store | undefined {
  return storeById(data, id) ?? listStores(data).find((store) => store.record?.adopted?.includes(id));
}

export function listStores(data: DataDirectory): Store[] {
  return registry(data).map(({ id, record }) => new Store(data, id, record.path));
}

/** The same store at its folder's new path, if that is beside the old one or holds the working directory. */
export function followMove(store: Store): Store {
  if (!store.isRemoved) return store;
  const { identity } = store.record ?? {};
  const parent = path.dirname(store.folder);
  const candidates = [
    ...upwardsFrom(realPathOf(store.data.workingDirectory)),
    ...namesIn(parent).map((name) => path.join(parent, name)),
  ];
  const folder = candidates.find(
    (candidate) => path.isAbsolute(candidate) && isSurelySame(identity, identityOf(candidate)),
  );
  return folder === undefined ? store : new Store(store.data, store.id, realPathOf(folder));
}

/** Makes the folder known, and preferred to a nearer one that was only recorded. */
export function markOpened(store: Store): void {
  if (store.record?.opened) store.ensure();
  else store.update({ opened: true });
}

function nearestKnown(data: DataDirectory, registered: Registered[], directory: string): Store | undefined {
  const upwards = upwardsFrom(directory);
  const top = upwards.indexOf(repositoryAround(directory)?.workTree ?? '');
  const candidates = (top === -1 ? upwards : upwards.slice(0, top + 1)).filter((folder) => !dangerOf(data, folder));
  const known = candidates.flatMap((folder) => existingStore(data, registered, folder) ?? []).filter((s) => s.isKnown);
  // A path that is gone must name a removed folder, or lie in one: a typing slip never falls back on a parent.
  if (!statDirectory(directory)) return known.find((store) => store.isRemoved);
  return known.find((store) => store.record?.opened) ?? known[0];
}

function existingStore(data: DataDirectory, registered: Registered[], folder: string): Store | undefined {
  const here = registered.filter(({ record }) => record.path === folder);
  const identity = identityOf(folder);
  const withTurns = ({ id }: Registered): boolean => new Store(data, id, folder).isKnown;
  // A folder that is mounted in two places has not moved.
  const hasLeft = (record: FolderRecord): boolean => !isSurelySame(record.identity, identityOf(record.path));
  const match = statDirectory(folder)
    ? (here.find(({ record }) => mayBeSame(record.identity, identity)) ??
      registered.find(({ record }) => isSurelySame(record.identity, identity) && hasLeft(record)))
    : here.find(withTurns);
  return match && new Store(data, match.id, folder);
}

function storeFor(data: DataDirectory, registered: Registered[], folder: string): Store {
  const danger = dangerOf(data, folder);
  if (danger) throw new Failure({ kind: 'unsafe-folder', folder, why: danger });
  const existing = existingStore(data, registered, folder);
  if (!existing && !statDirectory(folder)) throw new Failure({ kind: 'no-folder', folder });
  // Derived from the folder, so that processes which start at once agree on it.
  let id = digest(`${folder}\0${identityOf(folder)?.birth ?? ''}`).slice(0, 16);
  while (registered.some((other) => other.id === id)) id = digest(id).slice(0, 16);
  const store = existing ?? new Store(data, id, folder);
  store.checkFormat();
  return store;
}

export function dangerOf(data: DataDirectory, folder: string): UnsafeFolder | undefined {
  if (path.dirname(folder) === folder) return 'disk-root';
  const home = relativeTo(folder, realPathOf(data.userHome));
  if (home !== undefined) return home === '' ? 'home' : 'above-home';
  if (relativeTo(data.path, folder) === '' || relativeTo(data.stores, folder) !== undefined) return 'own-data';
  return folder.split(path.sep).includes('.git') ? 'git-data' : undefined;
}
