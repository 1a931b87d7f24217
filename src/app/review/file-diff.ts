import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import {
  linesOf,
  listHunks,
  planOperation,
  readHistory,
  readVersion,
  Store,
  type FileChange,
  type Hunk,
} from '../../checkpoints';
import { digest } from '../../system/files';
import type { ScopeInput } from './changes';
import { findInvisibleChange, type InvisibleChange } from './invisible-change';

/** No line holds it, since each of their characters is a byte. */
const EDGE = '\u0100';

export interface KeyedHunk extends Hunk {
  /** As the engine counts it, from 1. */
  number: number;
  /** Stands for the hunk's content. Its number shifts when another hunk comes or goes, and its key does not. */
  key: string;
  /** Its lines in the later side, with one more above and below, or a sign for the file's edge. */
  excerpt: string;
}

export interface FileDiff {
  hunks: KeyedHunk[];
  invisibleChange?: InvisibleChange;
}

export async function readFileDiff({
  store: address,
  scope,
  file,
}: ScopeInput & { file: FileChange }): Promise<FileDiff> {
  const store = Store.at(address);
  if (file.wholeFile) return { hunks: [] };
  const hunks = await listHunks(store, scope, file.path);
  // Git takes UTF-16 for binary, yet it has hunks.
  if (file.binary && hunks.length === 0) return { hunks: [] };
  // A side that stands for the disk may have moved on since the list was made.
  const isSettled =
    scope.kind === 'turn' && readHistory(store).turns.some(({ id, after }) => id === scope.turn && after);
  const ids = { before: file.beforeId, after: isSettled ? file.afterId : undefined };
  const read = async (side: 'before' | 'after'): Promise<Buffer> =>
    (await readVersion(store, scope, side, file.path, ids[side])) ?? Buffer.alloc(0);
  const [before, after] = await Promise.all([read('before'), read('after')]);
  const lines = linesOf(after) ?? [];
  const edged = withEdges(lines);
  const keyOf = ({ beforeStart, beforeLines, afterStart, afterLines }: Hunk): string =>
    digest(
      JSON.stringify([
        file.path,
        file.beforeId,
        beforeStart,
        beforeLines,
        lines.slice(afterStart, afterStart + afterLines),
      ]),
    );
  return {
    hunks: hunks.map((hunk, index) => ({
      ...hunk,
      number: index + 1,
      key: keyOf(hunk),
      excerpt: edged.slice(hunk.afterStart, hunk.afterStart + hunk.afterLines + 2).join(''),
    })),
    invisibleChange: findInvisibleChange(file, before, after),
  };
}

export function withEdges(lines: string[]): string[] {
  return [EDGE, ...lines, EDGE];
}

/** Finding out whether a hunk is already reverted takes a plan for each. */
const MOST_HUNKS_TO_PLAN = 20;

/** The numbers of the hunks that the file on disk no longer holds. */
export async function findRevertedHunks({
  store: address,
  scope,
  path,
  hunks,
}: ScopeInput & { path: string; hunks: KeyedHunk[] }): Promise<number[]> {
  const store = Store.at(address);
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
