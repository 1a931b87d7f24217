import {
  digest,
  linesOf,
  listHunks,
  readHistory,
  readVersion,
  type FileChange,
  type Hunk,
  type Scope,
  type Store,
} from '../checkpoints';
import { describeInvisibleChange, type InvisibleChange } from './invisible-change';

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

export async function readFileDiff(store: Store, scope: Scope, file: FileChange): Promise<FileDiff> {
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
    invisibleChange: describeInvisibleChange(file, before, after),
  };
}

export function withEdges(lines: string[]): string[] {
  return [EDGE, ...lines, EDGE];
}
