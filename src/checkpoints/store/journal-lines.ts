import fs from 'node:fs';
import { isObject, statOf } from '../files';
import type { JournalLine } from './events';

export interface Lines {
  lines: JournalLine[];
  /** Just past the last line end. A line without one is still being written, or was cut short. */
  offset: number;
}

/** The editor reads the history at every change, so what it has parsed is kept for as long as the file only grows. */
const parsed = new Map<string, Lines & { identity: string }>();

const MOST_KEPT = 32;

export function allLines(file: string): Lines {
  const stats = statOf(file);
  const identity = [stats?.ino, stats?.birthtimeNs].join();
  const known = parsed.get(file);
  const isValid = known?.identity === identity && stats && stats.birthtimeNs > 0n && known.offset <= stats.size;
  const { lines, offset } = readLines(file, isValid ? known.offset : 0);
  const all = { identity, offset, lines: isValid ? known.lines.concat(lines) : lines };
  if (parsed.size >= MOST_KEPT) parsed.clear();
  parsed.set(file, all);
  return all;
}

export function readLines(file: string, from: number): Lines {
  if (sizeOf(file) <= from) return { lines: [], offset: from };
  const descriptor = fs.openSync(file, 'r');
  try {
    const room = Buffer.allocUnsafe(Math.max(0, fs.fstatSync(descriptor).size - from));
    const bytes = room.subarray(0, fs.readSync(descriptor, room, 0, room.length, from));
    const whole = bytes.lastIndexOf(10) + 1;
    return { lines: bytes.toString('utf8', 0, whole).split('\n').flatMap(parseLine), offset: from + whole };
  } finally {
    fs.closeSync(descriptor);
  }
}

function parseLine(text: string): JournalLine[] {
  try {
    const line: unknown = JSON.parse(text || 'null');
    return isObject(line) && typeof line.at === 'number' ? [line as JournalLine] : [];
  } catch {
    return [];
  }
}

export function sizeOf(file: string): number {
  return Number(statOf(file)?.size ?? 0);
}
