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

export function sizeIn(stamp: Stamp): number {
  return stamp[9];
}

export function permissionsIn(stamp: Stamp): number {
  return stamp[6] & 0o7777;
}

export function gitModeOf(stamp: Stamp): number {
  if ((stamp[6] & 0o170000) === LINK) return LINK;
  return stamp[6] & 0o100 ? EXECUTABLE : FILE;
}

/**
 * Whether any write after `lookedAt` must alter the stamp. A disk's clock ticks coarsely, by up to two seconds where
 * it keeps no fractions, and a second write within one tick leaves no trace.
 */
export function isSettled(stamp: Stamp, lookedAt: number): boolean {
  return hasTickPassed(stamp[0] * 1000 + stamp[1] / 1e6, lookedAt);
}

export function hasTickPassed(changedAt: number, lookedAt: number): boolean {
  return changedAt + (changedAt % 10 === 0 ? 2050 : 50) < lookedAt;
}

/** The same for git, which compares whole seconds. */
export function isSettledForGit(stamp: Stamp, lookedAt: number): boolean {
  return isSettled(stamp, lookedAt) && (Math.max(stamp[0], stamp[2]) + 1) * 1000 + 50 < lookedAt;
}
