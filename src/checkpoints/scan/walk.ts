import fs from 'node:fs';
import path from 'node:path';
import { inodesWithAcl, mayHideAcl } from '../../system/acls';
import { expectLongWork } from '../../system/deadline';
import { hasCode } from '../../system/faults';
import { digest } from '../../system/files';
import { paced } from '../../system/pacer';
import { ancestorsOf, childOf, nameOf, onDisk, parentOf } from '../../system/paths';
import { readDirectory, type DirectoryItem } from '../disk/disk';
import { HAS_ACL, privateModeOf } from '../git/entry';
import type { Repository } from '../git/repository';
import { isLinkedWorktree } from '../git/repository-location';
import { isSettled, sameStamp, type Stamp } from '../git/stamp';
import type { Session } from '../session/session';
import { overLimit } from './budget';
import { DirectoryStamps } from './directory-stamps';
import { isKind, Listing, packNames, type DirectoryRecord, type Kind, type Omission } from './listing';
import { placeOf } from './placement';
import { IGNORE_FILES, Rules } from './rules';
import { BUILD_OUTPUT } from './usual-names';

/** By repository root: its index file's stamp, and the digest of the paths in it. */
export type TrackedDigests = [root: string, stamp: Stamp | null, digest: string][];

export interface Walked {
  listing: Listing;
  tracked: TrackedDigests;
}

export interface WalkOptions {
  /** Files to list whatever the rules say. */
  forced: ReadonlySet<string>;
  heavy: ReadonlySet<string>;
}

type Sorted = Pick<DirectoryRecord, 'files' | 'subdirectories' | 'leftOut'>;
type Visit = [directory: string, inherited: Rules];
type ReadDirectory = Pick<DirectoryRecord, 'stamp' | 'markers' | 'mode'> & { items: DirectoryItem[]; inode: number };

/** Lists the folder. Every known directory is looked at, but one whose stamp and rules are as before is not read. */
export async function walk(
  session: Session,
  earlier: Walked,
  options: WalkOptions,
): Promise<Walked & { repositories: Repository[] }> {
  const { listingSeconds } = session.settings;
  const deadline = Date.now() + listingSeconds * 1000;
  const walker = new Walker(session, earlier, options.forced);
  // With no stamp for the folder, this is a first scan, or the disk is one that may hang, such as a network's.
  if (!earlier.listing.directories.get('')?.stamp.length) expectLongWork();
  const [rules] = await Promise.all([Rules.around(session, options.heavy), walker.findStale()]);
  const queue: Visit[] = [['', rules]];
  await paced(queue, async ([directory, inherited]) => {
    if (Date.now() > deadline) throw overLimit('listing', session.settings);
    for (const next of await walker.visit(directory, inherited)) queue.push(next);
  });
  await walker.findAcls();
  return {
    listing: walker.hasReplaced ? new Listing(walker.directories) : earlier.listing,
    tracked: [...walker.tracked.values()],
    repositories: [...walker.tracked.keys()],
  };
}

class Walker {
  readonly directories: Map<string, DirectoryRecord>;
  readonly tracked = new Map<Repository, TrackedDigests[number]>();
  hasReplaced = false;
  private readonly root: string;
  private readonly stamps: DirectoryStamps;
  private readonly startedAt = Date.now();
  /** By directory; a subdirectory's name ends in a slash. */
  private readonly forced = new Map<string, Set<string>>();
  private readonly stale = new Set<string>();
  /** Directories that need a visit even under the same rules, and those above them. */
  private readonly due = new Set<string>();
  private readonly shortKeys = new Map<string, string>();
  private readonly aclSuspects: { directory: string; record: DirectoryRecord; inode: number }[] = [];

  constructor(
    session: Session,
    private readonly earlier: Walked,
    forced: ReadonlySet<string>,
  ) {
    this.root = session.store.folder;
    this.directories = new Map(earlier.listing.directories);
    this.stamps = new DirectoryStamps(this.root);
    for (const file of forced) {
      for (const step of [...ancestorsOf(file), file]) {
        const names = this.forced.get(parentOf(step)) ?? new Set();
        this.forced.set(parentOf(step), names.add(nameOf(step) + (step === file ? '' : '/')));
        this.due.add(parentOf(step));
      }
    }
  }

  findStale(): Promise<void> {
    return paced(this.directories, ([directory, { stamp, markers, forced }]) => {
      if (!this.stamps.stillHolds(directory, stamp, markers)) this.stale.add(directory);
      // A repository's index and config can change with no trace in its directory.
      else if (forced === undefined && !markers?.includes('.git')) return;
      for (const step of [...ancestorsOf(directory), directory]) this.due.add(step);
    });
  }

  /** Records one directory, and returns those below it that need a visit. */
  async visit(directory: string, inherited: Rules): Promise<Visit[]> {
    const old = this.directories.get(directory);
    const unchanged = this.stale.has(directory) ? undefined : old;
    let found = unchanged ? undefined : this.read(directory);
    if (!unchanged && !found) return [];
    const markers = (found ?? unchanged)?.markers;
    if (directory !== '' && markers?.includes('.git') && isLinkedWorktree(path.join(this.root, directory)))
      return this.leaveOut(directory, 'ignored');

    const rules = (markers ?? inherited.isSparse) ? await inherited.withMarkers(markers ?? []) : inherited;
    for (const repository of rules.repositories)
      if (!this.tracked.has(repository)) await this.digestTracked(repository);
    const key = this.keyOf(rules);
    const forced = this.forced.has(directory) ? [...(this.forced.get(directory) ?? [])].join('/') : undefined;
    let record = unchanged?.key === key && unchanged.forced === forced ? unchanged : undefined;
    if (!record) {
      if (!(found ??= this.read(directory))) return [];
      const isSame = old?.key === key && old.forced === forced && holdsJustThese(old, found.items);
      if (!isSame) await rules.loadTracked();
      const { files, subdirectories, leftOut } = isSame ? old : this.sort(directory, found.items, rules);
      record = { stamp: found.stamp, key, markers, forced, files, subdirectories, leftOut, mode: found.mode };
      if (found.mode !== undefined && mayHideAcl(found.mode))
        this.aclSuspects.push({ directory, record, inode: found.inode });
      this.replace(directory, record);
    }
    const isDue = (child: string): boolean =>
      old?.key !== key ||
      this.due.has(child) ||
      !this.directories.has(child) ||
      // A manifest beside it may have come or gone.
      (record !== old && BUILD_OUTPUT.has(nameOf(child)));
    return (record.subdirectories ?? [])
      .filter((name) => isDue(childOf(directory, name)))
      .map((name) => [childOf(directory, name), rules.into(name)]);
  }

  /** Marks the directories that were read and have an ACL. */
  async findAcls(): Promise<void> {
    const inodes = await inodesWithAcl(this.aclSuspects.map(({ directory }) => onDisk(this.root, directory)));
    for (const { record, inode } of this.aclSuspects) if (inodes.has(inode)) record.mode = (record.mode ?? 0) | HAS_ACL;
  }

  /** Undefined for a directory that has vanished or cannot be read. The latter is left out. */
  private read(directory: string): ReadDirectory | undefined {
    try {
      const stats = fs.lstatSync(onDisk(this.root, directory));
      const own = this.stamps.take(directory, stats);
      const items = readDirectory(this.root, directory);
      const markers = items.filter(({ name }) => isMarker(name)).map(({ name }) => name);
      return {
        stamp: this.stamps.withMarkers(directory, own, markers),
        markers: markers.length > 0 ? markers : undefined,
        items,
        mode: directory === '' ? undefined : privateModeOf(stats.mode),
        inode: stats.ino % 2 ** 32,
      };
    } catch (error) {
      if (directory === '') throw error;
      if (hasCode(error, 'ENOENT', 'ENOTDIR')) this.replace(directory, undefined);
      else this.leaveOut(directory, 'unreadable');
      return undefined;
    }
  }

  private sort(directory: string, items: DirectoryItem[], rules: Rules): Sorted {
    const names: Record<Kind, string[]> = { tracked: [], plain: [], included: [], followed: [] };
    const sorted: Omit<Sorted, 'files'> = {};
    const forced = this.forced.get(directory);
    for (const item of items) {
      const { place } = placeOf(rules, directory, item, forced);
      if (place === 'entered') (sorted.subdirectories ??= []).push(item.name);
      else if (isKind(place)) names[place].push(item.name);
      else if (place !== 'hidden') (sorted.leftOut ??= []).push([item.name, place]);
    }
    return { files: packNames(names), ...sorted };
  }

  private keyOf(rules: Rules): string {
    const full = rules.repositories.reduce(
      (key, repository) => key + (this.tracked.get(repository)?.[2] ?? ''),
      rules.key,
    );
    const key = this.shortKeys.get(full) ?? digest(full).slice(0, 12);
    this.shortKeys.set(full, key);
    return key;
  }

  private async digestTracked(repository: Repository): Promise<void> {
    const old = this.earlier.tracked.find(([root]) => root === repository.root);
    if (old?.[1] && sameStamp(old[1], repository.indexStamp())) return void this.tracked.set(repository, old);
    const { index, stamp } = await repository.index();
    this.tracked.set(repository, [
      repository.root,
      stamp && isSettled(stamp, this.startedAt) ? stamp : null,
      index.pathsDigest(),
    ]);
  }

  private leaveOut(directory: string, why: Omission): Visit[] {
    this.replace(directory, { stamp: [], key: '', files: packNames({}), leftOut: [['', why]] });
    return [];
  }

  /** Also forgets all below the directories that it no longer lists. */
  private replace(directory: string, record: DirectoryRecord | undefined): void {
    this.hasReplaced = true;
    const dropped = new Set(this.directories.get(directory)?.subdirectories);
    for (const name of dropped.size > 0 ? (record?.subdirectories ?? []) : []) dropped.delete(name);
    for (const name of dropped) this.replace(childOf(directory, name), undefined);
    if (record) this.directories.set(directory, record);
    else this.directories.delete(directory);
  }
}

/** Saving a file by renaming, as git and most editors do, changes its directory's stamp and none of its names. */
function holdsJustThese({ files, subdirectories = [], leftOut }: DirectoryRecord, items: DirectoryItem[]): boolean {
  const namesOf = (wanted: DirectoryItem['kind']): string[] =>
    items.filter(({ kind }) => kind === wanted).map(({ name }) => name);
  const tracked = namesOf('file');
  return (
    !leftOut &&
    tracked.length + subdirectories.length === items.length &&
    namesOf('directory').join('/') === subdirectories.join('/') &&
    packNames({ tracked }).equals(files)
  );
}

function isMarker(name: string): boolean {
  return name.startsWith('.') && (name === '.git' || IGNORE_FILES.some((family) => family === name));
}
