import fs from 'node:fs';

const MOST_OPEN = 32;
const FLAGS = fs.constants.O_RDONLY | fs.constants.O_NOFOLLOW | fs.constants.O_NONBLOCK;

/**
 * Most of a rename over a file goes to freeing that file's blocks. While the file is open, that is left to the close,
 * which other threads can do. Windows cannot replace an open file.
 */
export class ReplacedFiles {
  private readonly closing: Promise<unknown>[] = [];

  /** Runs `replace` at once. The promise only keeps few files open. */
  freeLater(file: fs.PathLike, replace: () => void): Promise<void> | undefined {
    const descriptor = process.platform === 'win32' ? undefined : tryToOpen(file);
    try {
      replace();
    } finally {
      if (descriptor !== undefined) this.closing.push(new Promise((resolve) => fs.close(descriptor, resolve)));
    }
    return this.closing.length < MOST_OPEN ? undefined : Promise.all(this.closing.splice(0, MOST_OPEN / 2)).then();
  }
}

function tryToOpen(file: fs.PathLike): number | undefined {
  try {
    return fs.openSync(file, FLAGS);
  } catch {
    return undefined;
  }
}
