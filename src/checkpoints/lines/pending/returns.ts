// Recognises an agent's unkept lines when something other than an agent brings them back.
import type { Owner } from './pending';
import { byDigest, digestOf, ownerOf, telling, type Piece } from './pieces';

export interface TextEdit {
  removed: string[];
  added: string[];
}

/** For each line of an edit, the owner that it has again, if any. */
export interface Returned {
  removed: (Owner | undefined)[];
  added: (Owner | undefined)[];
}

/**
 * What is written from a record (`isReplay`) returns a piece by any of its lines. A person may type a common line by
 * chance, so their edit must bring back half of one.
 */
export function findReturns(gone: Piece[], edits: TextEdit[], isReplay: boolean): Returned[] {
  if (gone.length === 0) return [];
  const digested = edits.map(({ removed, added }) => ({ removed: removed.map(digestOf), added: added.map(digestOf) }));
  const allAdded = new Set(digested.flatMap(({ added }) => added));
  const allDeleted = new Set(digested.flatMap(({ removed, added }) => (isReplay || added.length === 0 ? removed : [])));
  const isBack = (digests: string[], found: Set<string>): boolean => {
    const needed = telling(digests);
    if (needed.length === 0) return isReplay && digests.every((digest) => found.has(digest));
    const hits = needed.filter((digest) => found.has(digest)).length;
    return isReplay ? hits > 0 : 2 * hits >= needed.length;
  };
  const back = gone.filter(({ added, removed }) =>
    added.length > 0 ? isBack(added, allAdded) : isBack(removed, allDeleted),
  );
  const [additions, removals] = [byDigest(back, 'added'), byDigest(back, 'removed')];
  return digested.map((edit) => {
    const added = ownersAmong(additions, edit.added);
    const whole = added.every(Boolean) ? added[0] : undefined;
    return { added, removed: ownersAmong(removals, edit.removed).map((owner) => owner ?? whole) };
  });
}

/** Trivial lines count only beside a telling one, or where the edit has nothing else. */
function ownersAmong(pieces: Map<string, Piece>, digests: string[]): (Owner | undefined)[] {
  const isKnown = (digest: string): boolean => pieces.has(digest);
  const counts = telling(digests).some(isKnown) || digests.every(isKnown);
  return digests.map((digest) => {
    const piece = counts ? pieces.get(digest) : undefined;
    return piece && ownerOf(piece);
  });
}
