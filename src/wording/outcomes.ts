// "No changes" is said only where nothing at all is known to have changed.
import type { Note, Turn } from '../app';
import { destructionMark } from './destroyed';

/** For a turn's row in a list: what it did that its count of files does not show. Empty if there is nothing. */
export function uncountedMark(turn: Turn): string {
  return [destructionMark(turn), turn.leftOut && `${turn.leftOut} left out`].filter(Boolean).join(', ');
}

/** Whether these notes tell of work that an empty list of changes would deny. */
export function hasUnlistedWork(notes: Note[]): boolean {
  return notes.some(({ kind }) => kind === 'left-out' || kind === 'destroyed' || kind === 'outside-folder');
}
