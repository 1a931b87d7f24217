// Takes back the copy of a checkpoint that a failed fork made. No store holds what else has appeared there since.
import fs from 'node:fs';
import path from 'node:path';
import { fingerprintOf, statOf } from '../../system/files';
import { paced } from '../../system/pacer';
import { upwardsFrom } from '../../system/paths';

export class FolderCopy {
  private readonly root: string;
  /** The folders that were made on the way to the root, and the root if it was made too. */
  private readonly made: string[];
  private readonly fingerprints = new Map<string, string | undefined>();

  constructor(directory: string) {
    this.root = path.resolve(directory);
    this.made = upwardsFrom(this.root).filter((folder) => !statOf(folder));
  }

  /** To be called as soon as they are written. */
  async noteWritten(files: { path: string }[]): Promise<void> {
    await paced(files, (written) => {
      const file = path.join(this.root, written.path);
      this.fingerprints.set(file, fingerprintOf(file));
    });
  }

  /** Removes the written files that are unchanged, and the folders that this empties. */
  async takeBack(): Promise<void> {
    const folders = new Set(this.made);
    await paced(this.fingerprints, ([file, fingerprint]) =>
      ifPossible(() => {
        if (fingerprint === undefined || fingerprintOf(file) !== fingerprint) return;
        fs.unlinkSync(file);
        for (const folder of upwardsFrom(path.dirname(file))) if (folder.length > this.root.length) folders.add(folder);
      }),
    );
    await paced(
      [...folders].sort((a, b) => b.length - a.length),
      (folder) => ifPossible(() => fs.rmdirSync(folder)),
    );
  }
}

function ifPossible(removal: () => void): void {
  try {
    removal();
  } catch {
    // It stays. The fork's own failure is the one to report.
  }
}
