import path from 'node:path';
import { namesIn, statOf } from '../../system/files';
import { isBorrowed, packsIn } from '../git/object-directory';
import { storedObjects } from '../session/session';
import type { Store } from '../store/store';

export interface StoreSize {
  /** Disk space that deleting the store would free. */
  ownBytes: number;
  /** Packs that it shares with the folder's repository. */
  borrowedBytes: number;
}

export function storeSize(store: Store): StoreSize {
  const borrowed = packsIn(storedObjects(store)).filter(isBorrowed);
  const borrowedBytes = borrowed.reduce((sum, pack) => sum + spaceOf(`${pack}.pack`) + spaceOf(`${pack}.idx`), 0);
  return { ownBytes: spaceOf(store.directory) - borrowedBytes, borrowedBytes };
}

function spaceOf(file: string): number {
  const stats = statOf(file);
  if (stats?.isDirectory()) return namesIn(file).reduce((sum, name) => sum + spaceOf(path.join(file, name)), 0);
  return Number(stats?.size ?? 0);
}
