// What is remembered of unreviewed lines once they have gone or been kept. Only digests are, so no text outlives its turn.
import { createHash } from 'node:crypto';
import type { Line, Owner } from './pending';

/** Lines of one turn that left together. */
export interface Piece extends Owner {
  added: string[];
  removed: string[];
  /** The turn that overwrote them, while that is itself unreviewed. */
  takenBy?: number;
}

export interface Memory {
  /** Never kept, so they are unreviewed again when they come back. */
  gone: Piece[];
  /** Kept, so that taking that back knows whose they were. */
  kept: Piece[];
}

/** For each file and each list. The oldest pieces go first, and the newest always stays. */
const MOST_REMEMBERED_LINES = 20_000;
/** Each edit of a file goes through its pieces, so a long history must not add to them without end. */
const MOST_PIECES = 1000;
const TRIVIAL = '.';

export function digestOf(line: string): string {
  return (isTrivial(line) ? TRIVIAL : '') + createHash('sha1').update(line, 'latin1').digest('base64url').slice(0, 8);
}

/** A blank line or a bracket is everywhere, so it proves nothing about where it came from. */
export function isTrivial(line: string): boolean {
  return !/[\w\x80-\uffff]/.test(line);
}

export function telling(digests: string[]): string[] {
  return digests.filter((digest) => !digest.startsWith(TRIVIAL));
}

export function piecesOf(added: Line[], removed: Line[], takenBy?: number): Piece[] {
  const pieces = new Map<string, Piece>();
  for (const [side, lines] of [['added', added] as const, ['removed', removed] as const]) {
    for (const { text, owner } of lines) {
      if (!owner) continue;
      const key = `${owner.turn} ${owner.mixed ?? ''}`;
      const piece = pieces.get(key) ?? { ...owner, added: [], removed: [], takenBy };
      pieces.set(key, piece);
      piece[side].push(digestOf(text));
    }
  }
  return [...pieces.values()];
}

/** The newest piece that holds each digest. */
export function byDigest(pieces: Piece[], side: 'added' | 'removed'): Map<string, Piece> {
  return new Map(pieces.flatMap((piece) => piece[side].map((digest) => [digest, piece] as const)));
}

export function ownerOf({ turn, mixed }: Piece): Owner {
  return { turn, mixed };
}

/** `pieces`, less the lines of `others`. A piece that has lost all its telling lines goes. */
export function without(pieces: Piece[], others: Piece[]): Piece[] {
  if (others.length === 0) return pieces;
  const [added, removed] = [byDigest(others, 'added'), byDigest(others, 'removed')];
  return pieces.flatMap((piece) => {
    const side = piece.added.length > 0 ? 'added' : 'removed';
    const left = piece[side].filter((digest) => !(side === 'added' ? added : removed).has(digest));
    const isSpent = left.length < piece[side].length && telling(left).length === 0;
    return isSpent ? [] : { ...piece, [side]: left };
  });
}

export function bounded(pieces: Piece[]): Piece[] {
  let lines = 0;
  const last = pieces.findLastIndex(
    ({ added, removed }) => (lines += added.length + removed.length) > MOST_REMEMBERED_LINES,
  );
  return pieces.slice(Math.min(last + 1, pieces.length - 1)).slice(-MOST_PIECES);
}
