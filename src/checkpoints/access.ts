// The doors to a store: to write, to read, and to delete it.
import fs from 'node:fs';
import { hasCode } from './errors';
import { remove, uniqueName } from './files';
import { DamagedObject } from './git/object-format';
import { requireWorkingGit } from './git/version';
import { markDamaged, reseal } from './record/mend';
import { hasIntent, recover } from './restore/intent';
import { STORE_FILES } from './store/layout';
import { withLock } from './store/lock';
import { Session, Writer } from './store/session';
import type { Store } from './store/store';

const LOCK_WAIT_MS = 10 * 60_000;

/** Takes the lock, and first completes an operation that a crash cut short. */
export function withWriter<T>(
  store: Store,
  work: (writer: Writer) => Promise<T> | T,
  waitMs = LOCK_WAIT_MS,
): Promise<T> {
  return locked(store, waitMs, () => writing(store, work));
}

/** Deletes a store, after its last writer's work. `settle` runs as soon as the store is gone. */
export async function deleteStore(
  store: Store,
  { lastWork, settle }: { lastWork?: (writer: Writer) => Promise<void>; settle?: () => void } = {},
): Promise<void> {
  store.checkFormat();
  if (!store.record) return;
  // Renamed first, so that a crash leaves no half of a store in use.
  const doomed = `${store.data.stores}.${uniqueName()}.tmp`;
  await locked(store, LOCK_WAIT_MS, async () => {
    // A store that is too damaged to open can still be deleted.
    if (lastWork ?? hasIntent(store)) await writing(store, (writer) => lastWork?.(writer));
    fs.renameSync(store.directory, doomed);
    settle?.();
  }).finally(() => remove(doomed));
}

/** Takes no lock, so it never holds up a hook. */
export async function withReader<T>(store: Store, work: (session: Session) => Promise<T>): Promise<T> {
  await recoverIfIdle(store);
  store.ensure();
  return using(new Session(store), work);
}

/** So that nobody is shown half of an operation whose process has died. */
export async function recoverIfIdle(store: Store): Promise<void> {
  try {
    if (hasIntent(store) && !store.isRemoved) await withWriter(store, () => undefined, 0);
  } catch (error) {
    if (!hasCode(error, 'locked')) throw error;
  }
}

/** The holder before this one may delete the store. */
function locked<T>(store: Store, waitMs: number, work: () => Promise<T>): Promise<T> {
  const ensure = (): void => store.ensure();
  ensure();
  const ensured = (): Promise<T> => {
    ensure();
    return work();
  };
  return withLock(store.file(STORE_FILES.lock), waitMs, ensured, ensure);
}

function writing<T>(store: Store, work: (writer: Writer) => Promise<T> | T): Promise<T> {
  return using(new Writer(store), async (writer) => {
    await recover(writer);
    const result = await work(writer);
    reseal(writer);
    return result;
  });
}

async function using<S extends Session, T>(session: S, work: (session: S) => Promise<T>): Promise<T> {
  try {
    return await work(session);
  } catch (error) {
    if (!(error instanceof DamagedObject)) throw error;
    await requireWorkingGit(session.shadow);
    markDamaged(session.store, error.fault);
    throw error;
  } finally {
    session.close();
  }
}
