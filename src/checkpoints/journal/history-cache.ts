// The editor reads the history at every change, so a journal is replayed once and then followed as it grows.
import { setImmediate } from 'node:timers/promises';
import { statOf } from '../../system/files';
import { History } from './history';
import { readLines, sizeOf } from './journal-file';

interface Replayed {
  /** Tells the file from one that replaced it. Missing on a disk with no birth times, where nothing is kept. */
  identity?: string;
  offset: number;
  history: History;
}

const MOST_KEPT = 32;
/** About 200 turns. */
const SLICE_BYTES = 100_000;

const kept = new Map<string, Replayed>();

/** In slices too, since lines that are dropped soon after they are read cost the garbage collector nothing. */
export function replayJournal(file: string): History {
  Array.from(slices(file));
  return advance(file, Infinity).history;
}

/** Makes the next `replayJournal` quick, and never holds the thread for long itself. */
export async function replayInSlices(file: string): Promise<void> {
  for (const steps = slices(file); !steps.next().done;) await setImmediate();
}

/** Replays all but the journal's end, and pauses after each slice. */
function* slices(file: string): Generator<void> {
  let reached = 0;
  let bytes = SLICE_BYTES;
  for (;;) {
    const { identity, offset } = advance(file, bytes);
    if (identity === undefined || offset + bytes >= sizeOf(file)) return;
    // One line can be longer than a slice.
    bytes = offset === reached ? 2 * bytes : SLICE_BYTES;
    reached = offset;
    yield;
  }
}

function advance(file: string, mostBytes: number): Replayed {
  const stats = statOf(file);
  const identity = stats?.birthtimeNs ? [stats.ino, stats.birthtimeNs].join() : undefined;
  const known = kept.get(file);
  const isValid = stats && identity !== undefined && known?.identity === identity && known.offset <= stats.size;
  const from = isValid ? known : { offset: 0, history: new History() };
  const { lines, offset } = readLines(file, from.offset, mostBytes);
  const replayed = { identity, offset, history: from.history.followedBy(lines) };
  if (!known && kept.size >= MOST_KEPT) kept.clear();
  kept.set(file, replayed);
  return replayed;
}
