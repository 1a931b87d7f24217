import fs from 'node:fs';
import { isObject, statOf } from '../files';
import type { JournalLine } from './events';

export interface Lines {
  lines: JournalLine[];
  /** Just past the last line end. A line without one is still being written, or was cut short. */
  offset: number;
}

export function readLines(file: string, from: number, mostBytes = Infinity): Lines {
  if (sizeOf(file) <= from) return { lines: [], offset: from };
  const descriptor = fs.openSync(file, 'r');
  try {
    const room = Buffer.allocUnsafe(Math.min(mostBytes, Math.max(0, fs.fstatSync(descriptor).size - from)));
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
