import { statOf } from '../../system/files';
import { paced } from '../../system/pacer';
import { onDisk } from '../../system/paths';
import { readFileId, reading, Unreadable } from '../disk/read-file';
import { hasImpliedPermissions, type Entry } from '../git/entry';
import { ownerOf, type Repository } from '../git/repository';
import { gitModeOf, permissionsIn, stampOf, type Stamp } from '../git/stamp';
import type { Problem } from '../model/notes';
import type { Session } from '../session/session';
import { borrow, type Loan } from './borrow';
import type { Kind, Listing } from './listing';
import { isUnchanged, type ScanState } from './scan-state';

interface ListedFile {
  path: string;
  stamp: Stamp;
  kind: Kind;
}

/** What one scan learns about single files. */
export class FilePass {
  readonly edits: [string, Entry | undefined][] = [];
  readonly recent: ScanState['recent'] = new Map();
  readonly skipped: ScanState['skipped'] = new Map();
  private readonly lookedAt = Date.now();

  constructor(
    private readonly session: Session,
    private readonly earlier: ScanState,
    private readonly listing: Listing,
  ) {}

  /** Looks at every file that may have changed, and returns those that must be read. */
  async findChanged(stale: string[]): Promise<ListedFile[]> {
    const { earlier, listing } = this;
    const suspects = listing.differencesFrom(earlier.listing);
    for (const path of [...stale, ...earlier.recent.keys(), ...earlier.skipped.keys()])
      suspects.set(path, listing.kindOf(path));
    const changed: ListedFile[] = [];
    await paced(suspects, ([path, kind]) => {
      if (!kind) return this.drop(path);
      try {
        const stats = reading(() => statOf(onDisk(this.session.store.folder, path)));
        if (!stats || !(stats.isFile() || stats.isSymbolicLink())) return this.skip(path, 'gone');
        const file = { path, kind, stamp: stampOf(stats) };
        const seen = earlier.recent.get(path);
        if (seen && isUnchanged(seen, file.stamp)) this.record(file, seen.oid, kind !== earlier.listing.kindOf(path));
        else changed.push(file);
      } catch (error) {
        this.skipUnreadable(path, error);
      }
    });
    return changed;
  }

  async read(files: ListedFile[], repositories: Repository[]): Promise<void> {
    const { session } = this;
    const loans = new Map<Repository | undefined, Loan>();
    for (const repository of repositories) {
      const own = files.filter(({ path, kind }) => kind === 'tracked' && ownerOf(repositories, path) === repository);
      loans.set(repository, await borrow(session, repository, own));
    }
    const readOne = async (file: ListedFile): Promise<void> => {
      try {
        this.record(file, await readFileId(onDisk(session.store.folder, file.path), file.stamp, session.objects));
      } catch (error) {
        this.skipUnreadable(file.path, error);
      }
    };
    await paced(files, (file) => {
      const oid = loans.get(ownerOf(repositories, file.path))?.(file.path, file.stamp);
      return oid ? this.record(file, oid) : readOne(file);
    });
  }

  wasRecorded(path: string): boolean {
    return this.earlier.listing.kindOf(path) !== undefined && !this.earlier.skipped.has(path);
  }

  skip(path: string, why: Problem | 'gone'): void {
    this.skipped.set(path, why);
    this.drop(path);
  }

  private skipUnreadable(path: string, error: unknown): void {
    if (!(error instanceof Unreadable)) throw error;
    this.skip(path, error.isGone ? 'gone' : 'unreadable');
  }

  private drop(path: string): void {
    if (this.wasRecorded(path)) this.edits.push([path, undefined]);
  }

  private record({ path, kind, stamp }: ListedFile, oid: string, isEdit = true): void {
    this.recent.set(path, { path, oid, stamp, lookedAt: this.lookedAt });
    const [mode, permissions] = [gitModeOf(stamp), permissionsIn(stamp)];
    const implied = hasImpliedPermissions(stamp, kind === 'tracked');
    if (isEdit) this.edits.push([path, implied ? { mode, oid } : { mode, oid, permissions }]);
  }
}
