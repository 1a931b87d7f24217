import { readFile } from 'node:fs/promises';
import { planOperation } from '../../checkpoints';
import type { ComparedFile } from '../review/comparison';
import { readFileDiff, withEdges, type FileDiff, type KeyedHunk } from './hunks';

export interface HunkStates extends FileDiff {
  reverted: Set<KeyedHunk>;
}

/** Finding out whether a hunk is already reverted takes a plan for each. */
const MOST_HUNKS_TO_PLAN = 20;

/** In a `live` comparison a reverted hunk is simply gone. */
export async function readHunkStates(target: ComparedFile, live: boolean): Promise<HunkStates> {
  const { folder, file } = target;
  const diff = await readFileDiff(target);
  const reverted = new Set(file.reverted ? diff.hunks : []);
  if (live || !file.editedLater || diff.hunks.length === 0) return { ...diff, reverted };
  const onDisk = withEdges(await readFile(folder.fileUri(file.path).fsPath, 'latin1').catch(() => ''));
  const touched = diff.hunks.filter(({ excerpt }) => !onDisk.includes(excerpt));
  for (const hunk of touched.slice(0, MOST_HUNKS_TO_PLAN)) if (await isReverted(target, hunk)) reverted.add(hunk);
  return { ...diff, reverted };
}

async function isReverted({ folder, scope, file }: ComparedFile, hunk: KeyedHunk): Promise<boolean> {
  const request = { kind: 'revert' as const, scope, paths: [file.path], hunk: hunk.number };
  // The click on Revert reports whatever stops this plan.
  const plan = await planOperation(folder.store, request).catch(() => undefined);
  return plan?.files.length === 0;
}
