import type { BigIntStats } from 'node:fs';
import { EXECUTABLE, FILE, LINK } from './trees';

/** What `lstat` said of a file, in the order of git's index. While it stays the same, so does the file. */
export type Stamp = readonly [
  changedSeconds: number,
  changedNanos: number,
  modifiedSeconds: number,
  modifiedNanos: number,
  device: number,
  inode: number,
  mode: number,
  user: number,
  group: number,
  size: number,
];

const BILLION = 1_000_000_000n;

const CHANGED = [0, 1];
const MODIFIED = [2, 3];
const DEVICE = 4;
const INODE = 5;
const MODE = 6;
const SIZE = 9;
/** Git for Windows keeps a file's birth in place of its change time. */
const KEPT_BY_GIT = [...(process.platform === 'win32' ? [] : CHANGED), ...MODIFIED, SIZE];

export function stampOf(
  stats: Pick<BigIntStats, 'ctimeNs' | 'mtimeNs' | 'dev' | 'ino' | 'mode' | 'uid' | 'gid' | 'size'>,
): Stamp {
  return [
    Number(stats.ctimeNs / BILLION),
    Number(stats.ctimeNs % BILLION),
    Number(stats.mtimeNs / BILLION),
    Number(stats.mtimeNs % BILLION),
    Number(stats.dev & 0xffffffffn),
    Number(stats.ino & 0xffffffffn),
    Number(stats.mode),
    Number(stats.uid),
    Number(stats.gid),
    Number(stats.size),
  ];
}

export function sameStamp(a: Stamp | undefined, b: Stamp | undefined): boolean {
  return a && b ? a.every((value, i) => value === b[i]) : a === b;
}

/** Device numbers can change at a reboot. */
export function sameButForDevice(a: Stamp, b: Stamp): boolean {
  return a.every((value, i) => i === DEVICE || value === b[i]);
}

export function sameButForChangeTime(a: Stamp, b: Stamp): boolean {
  return a.every((value, i) => CHANGED.includes(i) || value === b[i]);
}

/** Whether a file has the times and size of an entry that git wrote. */
export function matchesIndexed(indexed: Stamp, stamp: Stamp): boolean {
  for (const i of KEPT_BY_GIT) if (indexed[i] !== stamp[i]) return false;
  return true;
}

/** Whether one file last changed before another was written. */
export function changedBefore(stamp: Stamp, written: Stamp): boolean {
  return stamp[0] < written[2] || (stamp[0] === written[2] && stamp[1] < written[3]);
}

/** From the ten words that start a row of git's index. */
export function readStamp(view: DataView, at: number): Stamp {
  const word = (n: number): number => view.getUint32(at + 4 * n);
  return [word(0), word(1), word(2), word(3), word(4), word(5), word(6), word(7), word(8), word(9)];
}

export function writeStamp(view: DataView, at: number, stamp: Stamp): void {
  for (let n = 0; n < stamp.length; n++) view.setUint32(at + 4 * n, n === MODE ? gitModeOf(stamp) : (stamp[n] ?? 0));
}

export function sizeIn(stamp: Stamp): number {
  return stamp[SIZE];
}

/** Its low 32 bits. */
export function inodeIn(stamp: Stamp): number {
  return stamp[INODE];
}

export function changedAtIn(stamp: Stamp): number {
  return stamp[0] * 1000 + stamp[1] / 1e6;
}

export function permissionsIn(stamp: Stamp): number {
  return stamp[MODE] & 0o7777;
}

export function gitModeOf(stamp: Stamp): number {
  if ((stamp[MODE] & 0o170000) === LINK) return LINK;
  return stamp[MODE] & 0o100 ? EXECUTABLE : FILE;
}

/**
 * Whether any write after `lookedAt` must alter the stamp. A disk's clock ticks coarsely, by up to two seconds where
 * it keeps no fractions, and a second write within one tick leaves no trace.
 */
export function isSettled(stamp: Stamp, lookedAt: number): boolean {
  return hasTickPassed(changedAtIn(stamp), lookedAt);
}

export function hasTickPassed(changedAt: number, lookedAt: number): boolean {
  return changedAt + (changedAt % 10 === 0 ? 2050 : 50) < lookedAt;
}

/** The same for git, which compares whole seconds. */
export function isSettledForGit(stamp: Stamp, lookedAt: number): boolean {
  return isSettled(stamp, lookedAt) && (Math.max(stamp[0], stamp[2]) + 1) * 1000 + 50 < lookedAt;
}
