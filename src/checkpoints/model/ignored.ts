import { isAtOrUnder } from '../../system/paths';

// What is known of the files that checkpoints leave out.

/** One left-out file or directory, as a turn found it. */
export interface InventoryItem {
  path: string;
  /**
   * A `database` may be written to, a `side-file` goes with its database, and a `generated` file is of no concern.
   * A `large-directory` was not listed to its end, or holds a program's own data.
   */
  kind: 'file' | 'database' | 'side-file' | 'generated' | 'directory' | 'large-directory';
  /** Its inode and birth time, which a move keeps. */
  identity: string;
  /** The rest describe a file. */
  size?: number;
  modifiedAt?: number;
  changedAt?: number;
  /** Enough to tell that content changed, and too short to find the content by guessing. Missing for a large file. */
  checksum?: string;
  isSqlite?: boolean;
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
}

export function lostPaths({ deleted, overwritten, moved }: IgnoredLosses): string[] {
  return [...deleted, ...[...overwritten, ...moved].map(([path]) => path)];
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
