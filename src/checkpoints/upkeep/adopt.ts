import fs from 'node:fs';
import { TurnbackError } from '../errors';
import { discardScanState } from '../record/scan-state';
import { withWriter } from '../sessions';
import { identityOf, mountPointOf } from '../store/identity';
import { storedObjects } from '../store/session';
import { Store } from '../store/store';
import { deleteStore } from './forget';

/**
 * Gives a folder the history of one that is gone; its own turns follow on from those, under new numbers. Returns the
 * store that the folder then has.
 */
export async function adopt(store: Store, earlier: Store): Promise<Store> {
  if (store.isRemoved) throw new TurnbackError('not-found', `There is no folder ${store.folder}.`);
  if (!earlier.isRemoved)
    throw new TurnbackError('exists', `${earlier.folder} is still there, and keeps its own history.`);
  await withWriter(store, () =>
    withWriter(earlier, ({ journal }) => {
      fs.cpSync(storedObjects(store), storedObjects(earlier), { recursive: true, force: false });
      journal.appendAll(store);
      discardScanState(earlier);
      const { folder, record } = store;
      const place = {
        path: folder,
        identity: identityOf(folder),
        mount: mountPointOf(folder),
        missingSince: undefined,
      };
      // The newest store at a path is the one that is found, should the other outlive a crash.
      earlier.update({
        ...place,
        createdAt: Date.now(),
        opened: record?.opened,
        settings: { ...earlier.record?.settings, ...record?.settings },
      });
    }),
  );
  await deleteStore(store);
  return new Store(store.data, earlier.id, store.folder);
}
