import { lostPaths, type Note, type Turn } from '../app';
import { quoteForShell } from '../system/shell-quoting';
import { droppedText } from './dropped';
import { some, type Voice } from './phrases';

// The sentences for what a turn destroyed. Each says what is gone, and then the way back or that there is none.

type Destroyed = Note & { kind: 'destroyed' };

export function destroyedText(note: Destroyed, voice: Voice): string {
  return note.what === 'ignored' ? ignoredText(note, voice) : droppedText(note.turn, note);
}

/** For the turn's row in a list. */
export function destructionMark({ dropped = [], ignoredLosses }: Turn): string {
  const hitIgnored = ignoredLosses && lostPaths(ignoredLosses).length > 0;
  return [dropped.length > 0 && 'commits dropped', hitIgnored && 'ignored files changed'].filter(Boolean).join(', ');
}

function ignoredText(note: Destroyed & { what: 'ignored' }, voice: Voice): string {
  const { turn, paths, deleted, overwritten, moved, kept, withoutCopy } = note;
  const deeds = [
    deleted.length > 0 && `deleted ${some(deleted)}`,
    overwritten.length > 0 && `overwrote ${some(overwritten.map(([path]) => path))}`,
    moved.length > 0 && `moved ${some(moved.map(([from, to]) => `${from} to ${to}`))}`,
  ];
  const naming = (part: string[]): string =>
    part.length < paths.length || part.some((path) => !paths.includes(path))
      ? some(part)
      : paths.length === 1
        ? 'it'
        : 'them';
  const command = ['turnback revert --turn', turn, ...kept.slice(0, 3).map(asArgument)].join(' ');
  const sentences = [
    `Turn ${turn} ${deeds.filter(Boolean).join('; ')}. Checkpoints leave ${naming(paths)} out.`,
    withoutCopy.length > 0 && `Turnback has no copy of ${naming(withoutCopy)}.`,
    withoutCopy.length > 0 &&
      !note.keepIgnored &&
      `To set small ignored files aside from now on, ${KEEP_IGNORED[voice]}`,
    moved.length > 0 && 'What was moved is still there, and no restore moves it back.',
    kept.length > 0 && `A copy of ${naming(kept)} was set aside${voice === 'terminal' ? `: ${command}` : '.'}`,
  ];
  return sentences.filter(Boolean).join(' ');
}

const KEEP_IGNORED = { terminal: 'run: turnback config keepIgnored true', editor: 'turn on the setting Keep Ignored.' };

function asArgument(path: string): string {
  const safe = path.startsWith('-') ? `./${path}` : path;
  return /^[\w./-]+$/.test(safe) ? safe : quoteForShell(safe);
}

export const KEEP_IGNORED_QUESTION = {
  question: 'Keep a copy of small ignored files, such as .env, before each turn?',
  detail:
    'Without one, an ignored file that an agent deletes or overwrites is gone. The copies may hold secrets. They stay on this machine, in a folder that only you can read.',
};
