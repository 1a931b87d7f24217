// Each gives the numbers of the turns that it found.
import { isAtOrUnder, turnsTouching, type Store } from '../checkpoints';

/** `path` is a file, or a directory. */
export function turnsChanging(store: Store, path: string): Promise<Set<number>> {
  return search(store, (changed) => isAtOrUnder(changed, path));
}

export function turnsWithFileNamed(store: Store, part: string): Promise<Set<number>> {
  const lowerCase = part.toLowerCase();
  return search(store, (changed) => changed.toLowerCase().includes(lowerCase));
}

async function search(store: Store, matches: (path: string) => boolean): Promise<Set<number>> {
  return new Set((await turnsTouching(store, matches)).map(({ id }) => id));
}
