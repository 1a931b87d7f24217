import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isAnyAgentConnected, type DataDirectory } from '../app';
import { replaceFile } from '../system/files';

/** Tells a data directory that was removed from one that was never made. A window makes only the latter by itself. */
export class DataRemoval {
  private readonly proofOfUse: string;

  /** `storage` is the extension's own directory. */
  constructor(
    private readonly data: DataDirectory,
    storage: string,
  ) {
    this.proofOfUse = join(storage, 'data-was-made');
  }

  get hasHappened(): boolean {
    return !existsSync(this.data.stores) && existsSync(this.proofOfUse) && !isAnyAgentConnected(this.data);
  }

  noteUse(): void {
    if (!existsSync(this.proofOfUse)) replaceFile(this.proofOfUse, '');
  }
}
