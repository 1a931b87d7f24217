import { inWorker } from '../../worker';
import type { Comparison, LoadedComparison } from './comparison';

export async function loadChanges({ folder, scope }: Comparison): Promise<LoadedComparison> {
  return { folder, scope, changes: await inWorker('listChangesInOrder', folder.store, scope) };
}
