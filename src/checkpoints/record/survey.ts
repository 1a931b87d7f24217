// Looks into the places that checkpoints leave out.
import fs from 'node:fs';
import { paced } from '../../system/pacer';
import { ancestorsOf, byPath, childOf, fromByteKey, nameOf, onDisk, parentOf } from '../../system/paths';
import { OffLimits } from '../disk/off-limits';
import { readStart } from '../disk/read-file';
import { objectId } from '../git/object-format';
import type { InventoryItem } from '../model/ignored';
import { withoutSideEnding } from '../model/special-files';
import type { Store } from '../store/store';
import {
  hasReplaceableName,
  isBuilt,
  isEnvironmentFile,
  isLive,
  isOutputDirectory,
  isPassingDirectory,
  ownerOf,
} from './replaceable';

/** Every prompt waits for a survey, so these bound what it looks at and reads. */
const MOST_NAMES = { leftOut: 500, inEach: 200, inAll: 500 };
const CHECKED_BYTES = { inAll: 2 << 20, pastThat: 1 << 10 };
const MOST_CHECKED_BYTES = 256 << 10;
export const CHECKSUM_LENGTH = 5;

type Finding = Pick<InventoryItem, 'kind' | 'checksum'> & { names?: string[] };

export function isFile({ kind }: InventoryItem): boolean {
  return kind === 'file' || kind === 'live-file' || kind === 'side-file';
}

/** The start of the id that git gives these bytes, so that it can be compared with a recorded file's. */
function checksumOf(bytes: Buffer): string {
  return objectId('blob', bytes).slice(0, CHECKSUM_LENGTH);
}

/** Of a file's first bytes. Undefined if it cannot be read. */
export function checksumAt(store: Store, path: string, bytes = MOST_CHECKED_BYTES): string | undefined {
  const start = readStart(onDisk(store.folder, path), bytes);
  return start && checksumOf(start);
}

/** Where the disk keeps no birth times, Node reports the change time in their place. */
export function identitiesIn(store: Store): (stats: fs.BigIntStats) => string {
  const hasBirths = Boolean(store.record?.identity);
  return (stats) => (hasBirths ? `${stats.ino}@${stats.birthtimeNs}` : String(stats.ino));
}

/** Undefined also for what cannot be looked at. */
export function statIn(store: Store, path: string): fs.BigIntStats | undefined {
  try {
    return fs.lstatSync(onDisk(store.folder, path), { bigint: true, throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** Goes through left-out places, nearest the top first, until its budget is spent. */
export class Survey {
  private readonly offLimits: OffLimits;
  private readonly listed = new Map<string, number>();
  private readonly neighbours = new Map<string, string[]>();
  private listedInAll = 0;
  private checkedBytes = 0;

  /** `settled` are items of an earlier survey. A file that still has their stat data is not read again. */
  constructor(
    private readonly store: Store,
    private readonly settled: ReadonlyMap<string, InventoryItem> = new Map(),
  ) {
    this.offLimits = new OffLimits(store);
  }

  async itemsAt(leftOut: string[]): Promise<InventoryItem[]> {
    const queue = leftOut
      .filter((path) => !hasReplaceableName(nameOf(path)) && !isInPassingDirectory(path))
      .map((path) => ({ path, depth: ancestorsOf(path).length }))
      .sort((a, b) => a.depth - b.depth || byPath(a, b))
      .slice(0, MOST_NAMES.leftOut)
      .map(({ path }) => ({ path, place: path }));
    const items: InventoryItem[] = [];
    const identityOf = identitiesIn(this.store);
    await paced(queue, ({ path, place }) => {
      const stats = statIn(this.store, path);
      const found = stats && (stats.isDirectory() ? this.directory(path, place) : this.file(path, stats));
      if (!stats || !found) return;
      const { kind, checksum, names = [] } = found;
      items.push({ path, kind, checksum, identity: identityOf(stats), ...measuresOf(stats) });
      for (const name of names) queue.push({ path: childOf(path, name), place });
    });
    return items;
  }

  private directory(path: string, place: string): Finding | undefined {
    const barred = this.offLimits.reasonFor(path)?.kind;
    if (barred) return barred === 'dot-git' ? { kind: 'large-directory' } : undefined;
    if (isPassingDirectory(nameOf(path))) return undefined;
    if (this.isOutput(path)) return { kind: 'output' };
    const listed = this.listed.get(place) ?? 0;
    const room = Math.min(MOST_NAMES.inEach - listed, MOST_NAMES.inAll - this.listedInAll);
    const names = someNamesIn(onDisk(this.store.folder, path), room + 1);
    const isCut = !names || names.length > room;
    const owner = ownerOf((name) => (isCut ? !!statIn(this.store, childOf(path, name)) : names.includes(name)));
    if (owner) return { kind: owner === 'tool' ? 'output' : 'large-directory' };
    const taken = (names ?? []).slice(0, room).sort();
    this.listed.set(place, listed + taken.length);
    this.listedInAll += taken.length;
    return { kind: isCut ? 'large-directory' : 'directory', names: taken };
  }

  private file(path: string, stats: fs.BigIntStats): Finding | undefined {
    const known = this.settled.get(path);
    if (known?.checksum && known.changedAt === measuresOf(stats).changedAt && known.size === Number(stats.size))
      return known;
    if (!stats.isFile() || stats.size === 0n || hasReplaceableName(nameOf(path))) return undefined;
    // A scan lists single files of a build folder in which something is tracked or included.
    if (ancestorsOf(path).some((directory) => this.isOutput(directory)) && !isEnvironmentFile(nameOf(path)))
      return undefined;
    const isChecked = stats.size <= MOST_CHECKED_BYTES && this.checkedBytes < CHECKED_BYTES.inAll;
    const length = isChecked ? Number(stats.size) : CHECKED_BYTES.pastThat;
    const start = readStart(onDisk(this.store.folder, path), length);
    if (!start) return { kind: 'file' };
    this.checkedBytes += start.length;
    if (isBuilt(this.store.folder, path, start)) return undefined;
    const database = withoutSideEnding(path);
    if (database !== undefined && statIn(this.store, database)) return { kind: 'side-file' };
    return { kind: isLive(path, start) ? 'live-file' : 'file', checksum: [start.length, checksumOf(start)] };
  }

  private isOutput(path: string): boolean {
    return isOutputDirectory(nameOf(path), () => {
      const parent = parentOf(path);
      const names = this.neighbours.get(parent) ?? someNamesIn(onDisk(this.store.folder, parent), Infinity) ?? [];
      this.neighbours.set(parent, names);
      return names;
    });
  }
}

export function measuresOf(stats: fs.BigIntStats): Pick<InventoryItem, 'size' | 'modifiedAt' | 'changedAt'> {
  const milliseconds = (nanoseconds: bigint): number => Number(nanoseconds / 1000n) / 1000;
  return { size: Number(stats.size), modifiedAt: milliseconds(stats.mtimeNs), changedAt: milliseconds(stats.ctimeNs) };
}

function isInPassingDirectory(path: string): boolean {
  return !isEnvironmentFile(nameOf(path)) && parentOf(path).split('/').some(isPassingDirectory);
}

/** Stops early, since a directory may hold millions. Undefined if it cannot be read. */
function someNamesIn(directory: fs.PathLike, most: number): string[] | undefined {
  let open;
  try {
    open = fs.opendirSync(directory, { encoding: 'latin1' });
    const names = [];
    for (let item; names.length < most && (item = open.readSync());) names.push(fromByteKey(item.name));
    return names;
  } catch {
    return undefined;
  } finally {
    open?.closeSync();
  }
}
