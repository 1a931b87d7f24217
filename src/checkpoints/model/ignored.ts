import { isAtOrUnder } from '../../system/paths';
import type { Turn } from './history';

// What is known of the files that checkpoints leave out.

/** One left-out file or directory, as a turn found it. */
export interface InventoryItem {
  path: string;
  /**
   * A `live-file`, such as a database, is written to in ordinary use. A `side-file` goes with its database. A
   * `large-directory` was not listed to its end, or holds a program's own data. `output` is a directory that a build
   * makes again: it matters only as a place that a file may be moved out of.
   */
  kind: 'file' | 'live-file' | 'side-file' | 'directory' | 'large-directory' | 'output';
  /** Its inode and birth time, which a move keeps. */
  identity: string;
  size: number;
  modifiedAt: number;
  changedAt: number;
  /** Of a file's first bytes: enough to tell that they changed, and too short to find them by guessing. */
  checksum?: [bytes: number, sum: string];
}

/** What a turn did to left-out files. A directory stands for all that it held. */
export interface IgnoredLosses {
  deleted: string[];
  /** With the checksum of what the turn left there. */
  overwritten: [path: string, checksum?: string][];
  moved: [from: string, to: string][];
  /** Those that can be brought back by name, whole or in part. */
  kept: string[];
  /** What is gone for good. */
  withoutCopy: string[];
  /** Recorded files and directories that came out of a left-out place, so that no earlier checkpoint has them. */
  movedIn: string[];
  /** Overwritten by an earlier turn too, and by nobody since. A tool makes these, so they are not named again. */
  regenerated: string[];
}

export function lostPaths({ deleted, overwritten, moved }: IgnoredLosses): string[] {
  return [...deleted, ...[...overwritten, ...moved].map(([path]) => path)];
}

/** Whether a turn destroyed something that its list of changes does not show. */
export function hasDestroyed({ dropped, ignoredLosses }: Pick<Turn, 'dropped' | 'ignoredLosses'>): boolean {
  return dropped !== undefined || (ignoredLosses !== undefined && lostPaths(ignoredLosses).length > 0);
}

/** The same losses, once the copies of some files have been forgotten. */
export function withoutCopies(losses: IgnoredLosses, isForgotten: (path: string) => boolean): IgnoredLosses {
  return {
    ...losses,
    overwritten: losses.overwritten.map((row) => (isForgotten(row[0]) ? [row[0]] : row)),
    kept: losses.kept.filter((path) => !isForgotten(path)),
    withoutCopy: [
      ...losses.withoutCopy.filter((path) => !losses.kept.some((kept) => isForgotten(kept) && isAtOrUnder(path, kept))),
      ...losses.kept.filter(isForgotten),
    ],
  };
}
