import fs from 'node:fs';
import path from 'node:path';
import { hasCode } from '../errors';
import type { Repository } from '../git/repository';
import { isLinkedWorktree } from '../git/repository-location';
import { isSettled, sameStamp, stampOf, type Stamp } from '../git/stamp';
import { paced } from '../pacer';
import { ancestorsOf, childOf, nameOf, onDisk, parentOf, relativeTo } from '../paths';
import type { Session } from '../store/session';
import { OverLimit } from './budget';
import { readDirectory, type DirectoryItem } from './disk';
import { KINDS, Listing, type DirectoryRecord, type Kind, type Omission } from './listing';
import { IGNORE_FILES, Rules } from './rules';

/** The name of a file that an operation is about to rename into place. */
export const TEMPORARY_NAME = /^\.turnback-[0-9a-f]{16}-\d+\.tmp$/;

/** ext2 to ext4, XFS, Btrfs, tmpfs, ZFS, F2FS and overlayfs, by their `statfs` types. */
const LINUX_DISKS_WITH_TRUE_TIMES = [0xef53, 0x58465342, 0x9123683e, 0x01021994, 0x2fc12fc1, 0xf2f52010, 0x794c7630];

/** By repository root: its index file's stamp, and the digest of the paths in it. */
export type TrackedDigests = [root: string, stamp: Stamp | null, digest: string][];

export interface Walked {
  listing: Listing;
  tracked: TrackedDigests;
}

export interface WalkOptions {
  /** Files to list whatever the rules say. */
  forced: ReadonlySet<string>;
  heavy: string[];
}

/** Lists the folder. A directory whose stamp and rules are as before is not read again. */
export async function walk(
  session: Session,
  earlier: Walked,
  options: WalkOptions,
): Promise<Walked & { repositories: Repository[] }> {
  const walker = new Walker(session, earlier, options.forced);
  const deadline = Date.now() + session.settings.listingSeconds * 1000;
  const queue: [string, Rules][] = [['', await Rules.around(session, options.heavy)]];
  await paced(queue, async ([folder, inherited]) => {
    if (Date.now() > deadline)
      throw new OverLimit(`Listing the folder took over ${session.settings.listingSeconds} s (listingSeconds).`);
    queue.push(...(await walker.visit(folder, inherited)));
  });
  return {
    listing: new Listing(walker.directories),
    tracked: [...walker.tracked.values()],
    repositories: [...walker.tracked.keys()],
  };
}

class Walker {
  readonly directories = new Map<string, DirectoryRecord>();
  readonly tracked = new Map<Repository, TrackedDigests[number]>();
  private readonly root: string;
  private readonly dataDirectory?: string;
  private readonly startedAt = Date.now();
  /** By directory; a folder's name ends in a slash. */
  private readonly forced = new Map<string, Set<string>>();
  private readonly trustedDevices = new Map<bigint, boolean>();

  constructor(
    session: Session,
    private readonly earlier: Walked,
    forced: ReadonlySet<string>,
  ) {
    this.root = session.store.folder;
    this.dataDirectory = relativeTo(this.root, session.store.data.path);
    for (const file of forced) {
      for (const step of [...ancestorsOf(file), file]) {
        const names = this.forced.get(parentOf(step)) ?? new Set();
        this.forced.set(parentOf(step), names.add(nameOf(step) + (step === file ? '' : '/')));
      }
    }
  }

  /** Records one directory, and returns those below it that need a visit. */
  async visit(folder: string, inherited: Rules): Promise<[string, Rules][]> {
    const old = this.earlier.listing.directories.get(folder);
    const stamp = this.reading(folder, () => this.stampOf(folder));
    if (stamp === undefined) return [];
    const read = (): DirectoryItem[] | undefined => this.reading(folder, () => readDirectory(this.root, folder));
    const unchanged = stamp !== '' && old?.stamp === stamp ? old : undefined;
    let items = unchanged ? undefined : read();
    const markers = unchanged?.markers ?? items?.map((item) => item.name).filter(isMarker);
    if (!markers) return [];
    if (folder !== '' && markers.includes('.git') && isLinkedWorktree(path.join(this.root, folder))) {
      this.leaveOut(folder, 'ignored');
      return [];
    }

    const rules = markers.length > 0 ? await inherited.withMarkers(markers) : inherited;
    let key = rules.key + [...(this.forced.get(folder) ?? [])].join('/');
    for (const repository of rules.repositories)
      key += (this.tracked.get(repository) ?? (await this.digestTracked(repository)))[2];
    let record = unchanged?.key === key ? unchanged : undefined;
    if (!record) {
      if (!(items ??= read())) return [];
      record = { stamp, key, markers, ...this.sort(folder, items, rules, await rules.trackedNames()) };
    }
    this.directories.set(folder, record);
    return record.folders.map(([name, standing]) => [childOf(folder, name), rules.into(name, standing)]);
  }

  private sort(
    folder: string,
    items: DirectoryItem[],
    rules: Rules,
    tracked: Set<string>,
  ): Pick<DirectoryRecord, 'files' | 'folders' | 'leftOut'> {
    const names: Record<Kind, string[]> = { tracked: [], plain: [], included: [], followed: [] };
    const sorted: Pick<DirectoryRecord, 'files' | 'folders' | 'leftOut'> = { files: {}, folders: [], leftOut: [] };
    const forced = this.forced.get(folder);
    for (const { name, kind } of items) {
      if (name === '.git' || TEMPORARY_NAME.test(name)) continue;
      if (name.length === 4 && name.toLowerCase() === '.git') sorted.leftOut.push([name, 'name']);
      else if (kind === 'other' || (kind === 'folder' && childOf(folder, name) === this.dataDirectory))
        sorted.leftOut.push([name, 'ignored']);
      // macOS may spell an accent otherwise than git's index does.
      else if (
        kind === 'file' &&
        (tracked.has(name) || (process.platform === 'darwin' && tracked.has(name.normalize())))
      )
        names.tracked.push(name);
      else {
        const { standing } = rules.judge(name, kind === 'folder', tracked);
        const wanted = standing === 'plain' || standing === 'included';
        if (kind === 'file' && wanted) names[standing].push(name);
        else if (kind === 'file' && forced?.has(name)) names.followed.push(name);
        else if (
          kind === 'folder' &&
          (wanted || tracked.has(`${name}/`) || forced?.has(`${name}/`) || rules.includesInside(name))
        )
          sorted.folders.push([name, standing]);
        else sorted.leftOut.push([name, standing === 'over-budget' ? standing : 'ignored']);
      }
    }
    for (const kind of KINDS) if (names[kind].length > 0) sorted.files[kind] = names[kind].join('/');
    return sorted;
  }

  private async digestTracked(repository: Repository): Promise<TrackedDigests[number]> {
    const old = this.earlier.tracked.find(([root]) => root === repository.root);
    let row = old?.[1] && sameStamp(old[1], repository.indexStamp()) ? old : undefined;
    if (!row) {
      const { index, stamp } = await repository.index();
      row = [
        repository.root,
        stamp && isSettled(stamp, this.startedAt) ? stamp : null,
        index.pathsDigest().slice(0, 16),
      ];
    }
    this.tracked.set(repository, row);
    return row;
  }

  /** Empty where an equal stamp would not prove that the directory has the same names. */
  private stampOf(folder: string): string {
    const directory = onDisk(this.root, folder);
    const stats = fs.lstatSync(directory, { bigint: true });
    let trusted = this.trustedDevices.get(stats.dev);
    if (trusted === undefined) this.trustedDevices.set(stats.dev, (trusted = keepsDirectoryTimes(directory, stats)));
    return trusted && isSettled(stampOf(stats), this.startedAt) ? `${stats.ctimeNs}.${stats.ino}` : '';
  }

  /** Undefined for a directory that has vanished or cannot be read. The latter is left out. */
  private reading<T>(folder: string, read: () => T): T | undefined {
    try {
      return read();
    } catch (error) {
      if (folder === '') throw error;
      if (!hasCode(error, 'ENOENT', 'ENOTDIR')) this.leaveOut(folder, 'unreadable');
      return undefined;
    }
  }

  private leaveOut(folder: string, why: Omission): void {
    this.directories.set(folder, { stamp: '', key: '', markers: [], files: {}, folders: [], leftOut: [['', why]] });
  }
}

function isMarker(name: string): boolean {
  return name.startsWith('.') && (name === '.git' || IGNORE_FILES.some((family) => family === name));
}

/** FAT and many network disks do not change a directory's times when a name comes or goes. */
function keepsDirectoryTimes(directory: fs.PathLike, stats: fs.BigIntStats): boolean {
  if (process.platform === 'linux') return LINUX_DISKS_WITH_TRUE_TIMES.includes(fs.statfsSync(directory).type);
  // The disk that holds the home folder is APFS; nothing tells the others apart.
  return process.platform === 'darwin' && stats.dev === fs.statSync('/Users', { bigint: true }).dev;
}
