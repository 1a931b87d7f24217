import type { FileDiff } from '../../app';
import { inWorker } from '../../worker';
import type { ScopedFile } from '../review/folder-scope';

export function loadFileDiff({ folder, scope, file }: ScopedFile, { findReverted = false } = {}): Promise<FileDiff> {
  return inWorker('readFileDiff', { store: folder.address, scope, file, findReverted });
}

/** Also finds the reverted hunks. A `live` scope has none, since a reverted hunk drops out of its diff. */
export async function readHunkStates(target: ScopedFile, live: boolean): Promise<FileDiff> {
  const { file } = target;
  const diff = await loadFileDiff(target, { findReverted: !live && (file.editedLater || file.partlyReverted) });
  return file.reverted ? { ...diff, reverted: diff.hunks.map(({ number }) => number) } : diff;
}
