import {
  digest,
  listHunks,
  readHistory,
  readVersion,
  type FileChange,
  type Hunk,
  type Scope,
  type Store,
} from '../checkpoints';

export interface KeyedHunk extends Hunk {
  /** As the engine counts it, from 1. */
  number: number;
  /** Stands for the hunk's content. Its number shifts when another hunk comes or goes, and its key does not. */
  key: string;
  /** Where it shows in the later side. Lines deleted from a file's end would start past its last. */
  line: number;
  /** Its lines in the later side, with one more above and below, or a NUL for the file's edge. */
  excerpt: string;
}

export interface FileDiff {
  hunks: KeyedHunk[];
  /** Says what changed, when a diff editor may show nothing. */
  invisibleChange?: { message: string; isWhitespace?: boolean };
}

export async function readFileDiff(store: Store, scope: Scope, file: FileChange): Promise<FileDiff> {
  if (file.binary || file.wholeFile) return { hunks: [] };
  // A side that stands for the disk may have moved on since the list was made.
  const isSettled =
    scope.kind === 'turn' && readHistory(store).turns.some(({ id, after }) => id === scope.turn && after);
  const ids = { before: file.beforeId, after: isSettled ? file.afterId : undefined };
  // Latin-1 keeps every byte, whatever the file's real encoding.
  const read = async (side: 'before' | 'after'): Promise<string> =>
    (await readVersion(store, scope, side, file.path, ids[side]))?.toString('latin1') ?? '';
  const [before, after, hunks] = await Promise.all([read('before'), read('after'), listHunks(store, scope, file.path)]);
  const lines = after.split('\n');
  const edged = withEdges(after).split('\n');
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
      line: Math.min(hunk.afterStart, lines.length - 1),
      excerpt: edged.slice(hunk.afterStart, hunk.afterStart + hunk.afterLines + 2).join('\n'),
    })),
    invisibleChange: describeInvisibleChange(file, before, after),
  };
}

export function withEdges(text: string): string {
  return `\0\n${text}\n\0`;
}

function describeInvisibleChange(file: FileChange, before: string, after: string): FileDiff['invisibleChange'] {
  const areEqualWithout = (pattern: RegExp): boolean => before.replace(pattern, '') === after.replace(pattern, '');
  if (file.status === 'deleted') return { message: 'The file was deleted' };
  if (before === after) {
    if (file.from) return { message: 'Renamed, with the same content' };
    if (file.modes) return { message: `Only the permissions changed: ${file.modes.join(' → ')}` };
    return before === '' ? { message: 'An empty file was added' } : undefined;
  }
  if (areEqualWithout(/\r/g))
    return { message: `Only line endings changed, to ${after.includes('\r') ? 'CRLF' : 'LF'}` };
  if (areEqualWithout(/^\xef\xbb\xbf/)) return { message: 'Only the byte-order mark changed' };
  return areEqualWithout(/[ \t\r]/g) ? { message: 'Only whitespace changed', isWhitespace: true } : undefined;
}
