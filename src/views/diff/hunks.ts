import type { FileDiff } from '../../app';
import { inWorker } from '../../worker';
import type { ScopedFile } from '../review/folder-scope';

export interface HunkStates extends FileDiff {
  /** By number. */
  reverted: number[];
}

export function loadFileDiff({ folder, scope, file }: ScopedFile): Promise<FileDiff> {
  return inWorker('readFileDiff', { store: folder.address, scope, file });
}

/** In a `live` scope a reverted hunk is simply gone. */
export async function readHunkStates(target: ScopedFile, live: boolean): Promise<HunkStates> {
  const { folder, scope, file } = target;
  const diff = await loadFileDiff(target);
  if (file.reverted) return { ...diff, reverted: diff.hunks.map(({ number }) => number) };
  if (live || !file.editedLater || diff.hunks.length === 0) return { ...diff, reverted: [] };
  return {
    ...diff,
    reverted: await inWorker('findRevertedHunks', { store: folder.address, scope, path: file.path, hunks: diff.hunks }),
  };
}
