import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { planOperation, type Scope, type Store } from '../checkpoints';
import { withEdges, type KeyedHunk } from './file-diff';

/** Finding out whether a hunk is already reverted takes a plan for each. */
const MOST_HUNKS_TO_PLAN = 20;

/** The numbers of the hunks that the file on disk no longer holds. */
export async function findRevertedHunks(
  store: Store,
  scope: Scope,
  path: string,
  hunks: KeyedHunk[],
): Promise<number[]> {
  const onDisk = withEdges([await readFile(join(store.folder, path), 'latin1').catch(() => '')]).join('');
  const touched = hunks.filter(({ excerpt }) => !onDisk.includes(excerpt));
  const reverted = [];
  for (const { number } of touched.slice(0, MOST_HUNKS_TO_PLAN)) {
    // The click on Revert reports whatever stops this plan.
    const plan = await planOperation(store, { kind: 'revert', scope, paths: [path], hunk: number }).catch(
      () => undefined,
    );
    if (plan?.files.length === 0) reverted.push(number);
  }
  return reverted;
}
