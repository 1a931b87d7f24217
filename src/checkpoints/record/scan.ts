import { statOf } from '../files';
import { ownerOf, type Repository } from '../git/repository';
import { gitModeOf, permissionsIn, sizeIn, stampOf, type Stamp } from '../git/stamp';
import { LINK } from '../git/trees';
import { paced } from '../pacer';
import { isAtOrUnder, onDisk } from '../paths';
import { Writer, type Session } from '../store/session';
import { borrow, type Loan } from './borrow';
import { heaviestFolders, OverLimit } from './budget';
import { Checkpoint, type CheckpointInfo, type Problem } from './checkpoint';
import { isUsual, type Entry } from './entry';
import type { Kind, Listing, Omission } from './listing';
import { readFileId, reading, Unreadable } from './read-file';
import { isUnchanged, type ScanState } from './scan-state';
import { walk, type WalkOptions } from './walk';

export interface ScanOptions extends WalkOptions {
  /** Indexed files whose stamps have changed. */
  stale: Promise<string[]>;
  /** Leave out every new file of a folder that is over its limits, in place of failing. */
  lenient: boolean;
  /** Files that are not new, although the earlier scan does not have them. */
  known?: ReadonlySet<string>;
}

export interface Scanned {
  state: ScanState;
  checkpoint: Checkpoint;
  heavy: string[];
}

interface ListedFile {
  path: string;
  stamp: Stamp;
  kind: Kind;
}

/** Brings the checkpoint of an earlier scan up to date with the disk. */
export async function scan(session: Session, earlier: ScanState, options: ScanOptions): Promise<Scanned> {
  // A first scan needs every tracked file, so git can look them up while the folder is being listed.
  const early = earlier.checkpoint || !(session instanceof Writer) ? undefined : borrowAll(session);
  try {
    return await scanWith(session, earlier, options, early);
  } finally {
    await early?.catch(() => undefined);
  }
}

async function borrowAll(session: Session): Promise<Loan | undefined> {
  const repository = await session.repository('');
  return repository && borrow(session, repository);
}

async function scanWith(
  session: Session,
  earlier: ScanState,
  options: ScanOptions,
  early?: Promise<Loan | undefined>,
): Promise<Scanned> {
  early?.catch(() => undefined);
  const [{ listing, tracked, repositories }, stale, base] = await Promise.all([
    walk(session, earlier, options),
    options.stale,
    earlier.checkpoint ? Checkpoint.load(session, earlier.checkpoint) : Checkpoint.empty(session),
  ]);
  const heads = Promise.all(
    repositories.map(async (repository): Promise<CheckpointInfo['heads'][number]> => [
      repository.root,
      await repository.head(),
    ]),
  );
  const pass = new Pass(session, earlier, listing);
  const [changed] = await Promise.all([pass.findChanged(stale), heads]);

  const added = changed.filter(
    ({ path, kind }) =>
      kind === 'plain' && !options.forced.has(path) && !options.known?.has(path) && !pass.wasRecorded(path),
  );
  for (const { path, stamp } of added)
    if (sizeIn(stamp) > session.settings.maxFileMiB * 2 ** 20) pass.skip(path, 'too-large');
  const counted = added.filter(({ path }) => !pass.skipped.has(path));
  const heavier = heaviestFolders(
    counted.map(({ path, stamp }) => ({ path, size: sizeIn(stamp) })),
    session.settings,
    (folder) => earlier.listing.directories.has(folder) || listing.tracksIn(folder),
  );
  if (heavier?.length) return scanWith(session, earlier, { ...options, heavy: [...options.heavy, ...heavier] }, early);
  if (!heavier && !options.lenient)
    throw new OverLimit('The folder has more new files than one checkpoint may add (maxNewFiles, maxNewMB).');
  if (!heavier) for (const { path } of counted) pass.skip(path, 'over-budget');

  await pass.read(
    pass.skipped.size === 0 ? changed : changed.filter(({ path }) => !pass.skipped.has(path)),
    repositories,
    await early,
  );
  const [before, after] = [omissionsOf(earlier), omissionsOf({ listing, skipped: pass.skipped })];
  const leftOut = [...new Set([...before.keys(), ...after.keys()])].filter(
    (path) => before.has(path) !== after.has(path),
  );
  const checkpoint = await base.edit({
    files: pass.edits,
    leftOut: leftOut.map((path) => [path, after.has(path)]),
    info: { heads: await heads, problems: problemsAmong(after, options.heavy) },
  });
  const state = {
    listing,
    tracked,
    checkpoint: checkpoint.id,
    index: earlier.index,
    recent: pass.recent,
    skipped: pass.skipped,
  };
  return { state, checkpoint, heavy: options.heavy };
}

/** What one scan learns about single files. */
class Pass {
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

  /** `early` is a loan from the outermost repository that has been made already. */
  async read(files: ListedFile[], repositories: Repository[], early?: Loan): Promise<void> {
    const { session } = this;
    const loans = new Map<Repository | undefined, Loan>();
    // What a reader borrowed would be thrown away with its scratch directory.
    for (const repository of session instanceof Writer ? repositories : []) {
      const own = (): ListedFile[] =>
        files.filter(({ path, kind }) => kind === 'tracked' && ownerOf(repositories, path) === repository);
      loans.set(repository, early && repository.root === '' ? early : await borrow(session, repository, own()));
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
    const implied = mode === LINK || process.platform === 'win32' || (kind === 'tracked' && isUsual(permissions));
    if (isEdit) this.edits.push([path, implied ? { mode, oid } : { mode, oid, permissions }]);
  }
}

function omissionsOf({ listing, skipped }: Pick<ScanState, 'listing' | 'skipped'>): Map<string, Omission> {
  const omissions = listing.leftOut();
  for (const [path, why] of skipped) if (why !== 'gone') omissions.set(path, why);
  return omissions;
}

/** A heavy folder that had to be entered for a tracked file is still named once. */
function problemsAmong(omissions: Map<string, Omission>, heavy: string[]): CheckpointInfo['problems'] {
  const problems = new Map<string, Problem>();
  for (const [path, why] of omissions) {
    if (why === 'over-budget') problems.set(heavy.find((folder) => isAtOrUnder(path, folder)) ?? path, why);
    else if (why !== 'ignored') problems.set(path, why);
  }
  return [...problems].sort(([a], [b]) => (a < b ? -1 : 1));
}
