import { inodesWithAcl, mayHideAcl } from '../../system/acls';
import { statOf } from '../../system/files';
import { paced } from '../../system/pacer';
import { onDisk } from '../../system/paths';
import { readFileId, reading, Unreadable } from '../disk/read-file';
import { hasImpliedPermissions, type Entry } from '../git/entry';
import { groupByRepository, type Repository } from '../git/repository';
import { changedAtIn, gitModeOf, inodeIn, permissionsIn, sameStamp, sizeIn, stampOf, type Stamp } from '../git/stamp';
import type { Problem } from '../model/notes';
import type { Session } from '../session/session';
import { borrow, type Loan } from './borrow';
import type { Kind, Listing } from './listing';
import { isUnchanged, type ScanState, type SeenFile } from './scan-state';

interface ListedFile {
  path: string;
  stamp: Stamp;
  kind: Kind;
}

/** Linux writes a dirty page back within 30 s, and looks for such pages every 5 s. */
const WRITEBACK_MS = 35_000;
const REHASHED = { files: 32, bytes: 2 << 20 };

/** What one scan learns about single files. */
export class FilePass {
  readonly edits: [string, Entry | undefined][] = [];
  readonly recent: ScanState['recent'] = new Map();
  readonly skipped: ScanState['skipped'] = new Map();
  private readonly lookedAt = Date.now();
  private readonly aclSuspects: { path: string; stamp: Stamp; entry: Entry }[] = [];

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
    const maybeMapped: [ListedFile, SeenFile][] = [];
    await paced(suspects, ([path, kind]) => {
      if (!kind) return this.drop(path);
      try {
        const stats = reading(() => statOf(onDisk(this.session.store.folder, path)));
        if (!stats || !(stats.isFile() || stats.isSymbolicLink())) return this.skip(path, 'gone');
        const file = { path, kind, stamp: stampOf(stats) };
        const seen = earlier.recent.get(path);
        if (!seen || !isUnchanged(seen, file.stamp)) changed.push(file);
        else if (seen.lookedAt < changedAtIn(file.stamp) + WRITEBACK_MS) maybeMapped.push([file, seen]);
        else this.keep(file, seen);
      } catch (error) {
        this.skipUnreadable(path, error);
      }
    });
    return [...changed, ...(await this.findRewritten(maybeMapped))];
  }

  /**
   * A write through a memory mapping moves the file's times only if its page was clean, so until the system has written
   * the page back, an equal stamp proves nothing. The newest of such files are hashed again, within a budget.
   */
  private async findRewritten(candidates: [ListedFile, SeenFile][]): Promise<ListedFile[]> {
    const rewritten: ListedFile[] = [];
    let { files, bytes } = REHASHED;
    for (const [file, seen] of candidates.sort(([a], [b]) => changedAtIn(b.stamp) - changedAtIn(a.stamp))) {
      const isChecked = sizeIn(file.stamp) <= bytes && files-- > 0;
      if (isChecked) bytes -= sizeIn(file.stamp);
      if (!isChecked || (await this.hasSameBytes(file, seen))) this.keep(file, seen);
      else rewritten.push(file);
    }
    return rewritten;
  }

  /** False for a file that cannot be read, which `read` then reports. */
  private async hasSameBytes({ path, stamp }: ListedFile, { oid }: SeenFile): Promise<boolean> {
    return oid === (await readFileId(onDisk(this.session.store.folder, path), stamp).catch(() => undefined));
  }

  async read(files: ListedFile[], repositories: Repository[]): Promise<void> {
    const { session } = this;
    const loans = new Map<ListedFile, Loan>();
    const tracked = files.filter(({ kind }) => kind === 'tracked');
    const byRoot = groupByRepository(
      repositories.map(({ root }) => root),
      tracked,
      ({ path }) => path,
    );
    for (const repository of repositories) {
      const own = byRoot.get(repository.root) ?? [];
      const loan = await borrow(session, repository, own);
      for (const file of own) loans.set(file, loan);
    }
    const readOne = async (file: ListedFile): Promise<void> => {
      const seen = this.earlier.recent.get(file.path);
      // A step reads its files in the tick that wrote them, so the next scan mostly finds what is stored already.
      if (seen && sameStamp(seen.stamp, file.stamp) && (await this.hasSameBytes(file, seen)))
        return this.keep(file, seen);
      try {
        this.record(file, await readFileId(onDisk(session.store.folder, file.path), file.stamp, session.objects));
      } catch (error) {
        this.skipUnreadable(file.path, error);
      }
    };
    await paced(files, (file) => {
      const oid = loans.get(file)?.(file.path, file.stamp);
      return oid ? this.record(file, oid) : readOne(file);
    });
    const inodes = await inodesWithAcl(this.aclSuspects.map(({ path }) => onDisk(session.store.folder, path)));
    for (const { entry, stamp } of this.aclSuspects) if (inodes.has(inodeIn(stamp))) entry.hasAcl = true;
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

  private keep(file: ListedFile, { oid }: SeenFile): void {
    this.record(file, oid, file.kind !== this.earlier.listing.kindOf(file.path));
  }

  private record({ path, kind, stamp }: ListedFile, oid: string, isEdit = true): void {
    this.recent.set(path, { path, oid, stamp, lookedAt: this.lookedAt });
    const [mode, permissions] = [gitModeOf(stamp), permissionsIn(stamp)];
    const implied = hasImpliedPermissions(stamp, kind === 'tracked');
    if (!isEdit) return;
    const entry = implied ? { mode, oid } : { mode, oid, permissions };
    this.edits.push([path, entry]);
    if (!implied && mayHideAcl(permissions)) this.aclSuspects.push({ path, stamp, entry });
  }
}
