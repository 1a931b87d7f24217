import { TurnbackError } from '../errors';
import { shareObjects } from '../git/object-directory';
import { logUnfinished, recover } from '../restore/intent';
import { deleteStore, withWriter } from '../access';
import { storedObjects, type Writer } from '../store/session';
import type { Store } from '../store/store';
import { rewriteRefs } from './compact';
import { adoptCompanionFiles } from './companion-files';

/**
 * Gives a folder the history of one that is gone; its own turns follow on from those, under new numbers. The folder
 * keeps its store, which is returned, so hooks and windows that are using it carry on.
 */
export async function adopt(store: Store, earlier: Store): Promise<Store> {
  if (store.isRemoved) throw new TurnbackError('not-found', `There is no folder ${store.folder}.`);
  if (!earlier.isRemoved)
    throw new TurnbackError('exists', `${earlier.folder} is still there, and keeps its own history.`);
  await withWriter(store, async (writer) => {
    // A folder that was moved on its own disk has that store already.
    if (earlier.id !== store.id) await deleteStore(earlier, { lastWork: (last) => takeOver(writer, last) });
  });
  return store;
}

/** The earlier store stays whole until this has ended, so after a crash it can be adopted again. */
async function takeOver({ store, journal }: Writer, last: Writer): Promise<void> {
  const earlier = last.store;
  if (journal.recent.state.lastAt === 0) await recover(last, store);
  else logUnfinished(last, store);
  await shareObjects(storedObjects(earlier), storedObjects(store));
  const shift = journal.prepend(earlier);
  if (shift) adoptCompanionFiles(store, earlier, shift);
  rewriteRefs(store);
  const settings = { ...earlier.record?.settings, ...store.record?.settings };
  store.update({ settings });
}
