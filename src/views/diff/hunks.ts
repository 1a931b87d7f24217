import { inWorker, type FileDiff } from '../../worker';
import type { ComparedFile } from '../review/comparison';

export interface HunkStates extends FileDiff {
  /** By number. */
  reverted: number[];
}

export function readFileDiff({ folder, scope, file }: ComparedFile): Promise<FileDiff> {
  return inWorker('readFileDiff', folder.store, scope, file);
}

/** In a `live` comparison a reverted hunk is simply gone. */
export async function readHunkStates(target: ComparedFile, live: boolean): Promise<HunkStates> {
  const { folder, scope, file } = target;
  const diff = await readFileDiff(target);
  if (file.reverted) return { ...diff, reverted: diff.hunks.map(({ number }) => number) };
  if (live || !file.editedLater || diff.hunks.length === 0) return { ...diff, reverted: [] };
  return { ...diff, reverted: await inWorker('findRevertedHunks', folder.store, scope, file.path, diff.hunks) };
}
