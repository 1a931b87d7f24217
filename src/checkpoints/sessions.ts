// The two doors to a store.
import { hasCode } from './errors';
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
  store.ensure();
  return withLock(store.file(STORE_FILES.lock), waitMs, () =>
    using(new Writer(store), async (writer) => {
      await recover(writer);
      const result = await work(writer);
      reseal(writer);
      return result;
    }),
  );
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
    if (hasIntent(store)) await withWriter(store, () => undefined, 0);
  } catch (error) {
    if (!hasCode(error, 'locked')) throw error;
  }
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
