// Asks git which of the files in the scan state's index have changed.
import { namesIn, statOf } from '../../system/files';
import { splitNul } from '../../system/paths';
import { sameButForDevice, stampOf } from '../git/stamp';
import type { Session } from '../session/session';
import { STORE_FILES } from '../store/layout';
import type { ScanState } from './scan-state';

/** Git's answer on one index file: the files whose stamps have changed, or undefined if it cannot say for every one. */
export interface IndexCheck {
  name: string;
  stale: Promise<string[] | undefined>;
}

const startedEarly = new WeakMap<Session, IndexCheck | undefined>();

/** Lets git work beside whatever comes before the session's next snapshot. */
export function expectSnapshot(session: Session): void {
  startedEarly.set(session, startIndexCheck(session));
}

/** Sets git to work on the index that is there, which takes longer than all that comes before the scan. */
export function startIndexCheck(session: Session): IndexCheck | undefined {
  const early = startedEarly.get(session);
  if (startedEarly.delete(session)) return early;
  const name = namesIn(session.store.file(STORE_FILES.scan)).find((found) => /^index-\w+$/.test(found));
  return name === undefined ? undefined : checkIndex(session, name);
}

export async function staleInIndex(
  session: Session,
  { index }: ScanState,
  started?: IndexCheck,
): Promise<string[] | undefined> {
  if (!index) return [];
  const stale = await (started?.name === index.name ? started : checkIndex(session, index.name)).stale;
  // Git takes a missing index for an empty one.
  const stats = statOf(session.store.file(STORE_FILES.scan, index.name));
  return stats && sameButForDevice(stampOf(stats), index.stamp) ? stale : undefined;
}

function checkIndex({ store, shadow }: Session, name: string): IndexCheck {
  const git = shadow.with({
    variables: { GIT_INDEX_FILE: store.file(STORE_FILES.scan, name), GIT_WORK_TREE: store.folder },
  });
  // Git only warns of a file that it may not look at.
  const stale = git
    .run(['diff-files', '--name-only', '-z'], { mayFail: true })
    .then(({ ok, stdout, stderr }) => (ok && stderr === '' ? splitNul(stdout) : undefined));
  // The answer may turn out not to be needed.
  stale.catch(() => undefined);
  return { name, stale };
}
