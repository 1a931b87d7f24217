// The log that git keeps of each move of HEAD. It is read as a file, so that looking at it starts no process.
import fs from 'node:fs';
import path from 'node:path';
import { digest } from '../../system/files';
import { repositoryAround, repositoryAt } from './repository-location';

export interface ReflogEntry {
  /** Names the entry, also after git has deleted earlier ones. */
  mark: string;
  /** Missing before a branch's first commit. */
  from?: string;
  to: string;
  /** In whole seconds, as git has it. */
  seconds: number;
  /** What git says it did, such as `commit (amend)` or `pull --rebase (pick)`. */
  action: string;
}

/** About 20,000 entries. */
const MOST_BYTES = 4 << 20;
/** A mark is made from this much of the end of a line. */
const MARK_BYTES = 2048;

/** The newest entry's mark, for the repository at `root` in the folder. Empty if there is no entry. */
export function reflogMark(folder: string, root: string): string {
  const last = linesAtEnd(folder, root, MARK_BYTES + 1).at(-1);
  return last ? markOf(last) : '';
}

/** Oldest first. Empty for a repository that keeps no such log, or keeps it in a reftable. */
export function readReflog(folder: string, root: string): ReflogEntry[] {
  return linesAtEnd(folder, root, MOST_BYTES).flatMap((line) => {
    const [, from = '', to, seconds, action = ''] =
      /^([0-9a-f]{40,64}) ([0-9a-f]{40,64}) [^\t]*> (\d+) [-+]\d+(?:\t([^:]*))?/.exec(line) ?? [];
    if (!to) return [];
    return { mark: markOf(line), from: /^0+$/.test(from) ? undefined : from, to, seconds: Number(seconds), action };
  });
}

function markOf(line: string): string {
  return digest(line.slice(-MARK_BYTES)).slice(0, 12);
}

/** The first line may be cut. A log that cannot be read counts as empty, since it must never stop a recording. */
function linesAtEnd(folder: string, root: string, bytes: number): string[] {
  let descriptor;
  try {
    const location = root === '' ? repositoryAround(folder) : repositoryAt(path.join(folder, root));
    if (!location) return [];
    descriptor = fs.openSync(
      path.join(location.gitDir, 'logs', 'HEAD'),
      fs.constants.O_RDONLY | fs.constants.O_NONBLOCK,
    );
    const { size } = fs.fstatSync(descriptor);
    const end = Buffer.alloc(Math.min(size, bytes));
    fs.readSync(descriptor, end, 0, end.length, size - end.length);
    return end.toString('latin1').split('\n').slice(0, -1);
  } catch {
    return [];
  } finally {
    if (descriptor !== undefined) fs.closeSync(descriptor);
  }
}
