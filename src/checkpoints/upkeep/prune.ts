import path from 'node:path';
import { faultOf, type Fault } from '../../system/faults';
import { namesIn, remove, statOf } from '../../system/files';
import { withLock } from '../../system/lock';
import { deleteStore, withWriter } from '../access/access';
import { findCorruption, repairIfNeeded } from '../access/repair';
import { fanOutDirectories, isBorrowed, lenderFileOf, looseObjects, packsIn } from '../git/object-directory';
import { isUncompressed } from '../git/pack-file';
import { readHistory } from '../journal/journal';
import type { SettingsProblem } from '../model/notes';
import { storedObjects } from '../session/session';
import type { DataDirectory } from '../store/data-directory';
import { followMove, listStores } from '../store/find-store';
import { isMountPoint } from '../store/identity';
import { STORE_FILES } from '../store/layout';
import { readSettings } from '../store/settings';
import { FORMAT, type Store } from '../store/store';
import { compact } from './compact';
import { isUpkeepDue, lastUpkeep, markUpkeep } from './due';
import { expendable, type Expendable } from './retention';
import { storeSize } from './size';

export interface Pruned {
  turns: number;
  /** Removed folders whose stores were deleted. */
  folders: string[];
  freedBytes: number;
  ownBytes: number;
  /** Settings that are not valid, and stores whose upkeep failed. */
  problems: (SettingsProblem | { kind: 'store'; folder: string; fault: Fault })[];
}

const DAY_MS = 24 * 3600_000;
const REMOVED_FOLDER_MS = 7 * DAY_MS;
/** No live process keeps a temporary file for this long. */
const ABANDONED_MS = 2 * 3600_000;

/** Upkeep of every store. With `ifDue` it runs at most hourly, and repacks only the stores that need it. */
export async function prune(data: DataDirectory, { ifDue = false } = {}): Promise<Pruned> {
  data.ensure();
  return withLock(path.join(data.path, 'pruning'), ifDue ? 0 : 3600_000, async () => {
    const pruning = new Pruning(data);
    if (!ifDue || isUpkeepDue(data)) await pruning.run(ifDue);
    return pruning.result();
  });
}

class Pruning {
  private readonly pruned: Pick<Pruned, 'turns' | 'folders' | 'problems'> = { turns: 0, folders: [], problems: [] };
  private readonly startBytes: number;

  constructor(private readonly data: DataDirectory) {
    this.startBytes = this.ownBytes();
  }

  async run(onlyIfUntidy: boolean): Promise<void> {
    const lastRun = lastUpkeep(this.data) ?? 0;
    markUpkeep(this.data);
    sweep(this.data.path);
    const shared = readSettings(this.data);
    // A limit that cannot be read may be a higher one, so nothing is dropped on the strength of a default.
    this.pruned.problems.push(...shared.problems);
    const mayDrop = shared.problems.length === 0;
    for (const listed of this.stores()) {
      await this.trying(listed, async () => {
        const store = await this.checkFolder(listed);
        if (!store) return;
        sweepStore(store);
        if ((!onlyIfUntidy || wasUsedSince(store, lastRun)) && (await findCorruption(store)))
          await withWriter(store, repairIfNeeded);
        const { maxAgeDays } = readSettings(this.data, store).settings;
        const expired =
          mayDrop && maxAgeDays > 0
            ? expendable(readHistory(store)).filter(({ at }) => at < Date.now() - maxAgeDays * DAY_MS)
            : [];
        if (expired.length > 0) await this.drop(store, expired);
        else if (!onlyIfUntidy || isUntidy(store)) await compact(store);
      });
    }
    if (mayDrop) await this.fit(shared.settings.maxStorageGB * 1e9);
  }

  result(): Pruned {
    const ownBytes = this.ownBytes();
    return { ...this.pruned, freedBytes: Math.max(0, this.startBytes - ownBytes), ownBytes };
  }

  /** What a turn frees shows only once it is gone, so each round drops half of the share that is over. */
  private async fit(limit: number): Promise<void> {
    for (let bytes; (bytes = this.ownBytes()) > limit;) {
      const rows = this.stores()
        .filter((store) => !store.isRemoved)
        .flatMap((store) => expendable(readHistory(store)).map((row) => ({ ...row, store })));
      const oldest = rows
        .sort((a, b) => a.at - b.at)
        .slice(0, Math.ceil(rows.length * Math.max(0.1, (1 - limit / bytes) / 2)));
      const problems = this.pruned.problems.length;
      for (const store of new Set(oldest.map((row) => row.store)))
        await this.trying(store, () =>
          this.drop(
            store,
            oldest.filter((row) => row.store === store),
          ),
        );
      if (oldest.length === 0 || this.pruned.problems.length > problems) return;
    }
  }

  private async drop(store: Store, rows: Expendable[]): Promise<void> {
    await withWriter(store, ({ journal }) => {
      // A chat may have been archived since the choice was made.
      const chosen = new Set(rows.map(({ at }) => at));
      const still = expendable(readHistory(store)).filter(({ at }) => chosen.has(at));
      const turns = new Set(still.flatMap((row) => ('turn' in row ? row.turn : [])));
      journal.drop(turns, new Set(still.flatMap((row) => ('operation' in row ? row.operation : []))));
      this.pruned.turns += turns.size;
    });
    await compact(store);
  }

  /** Follows a folder that was renamed, and deletes the store of one that has been gone for a week. */
  private async checkFolder(store: Store): Promise<Store | undefined> {
    const { record } = store;
    if (!record) return undefined;
    const found = followMove(store);
    if (!found.isRemoved) {
      found.ensure();
      return found;
    }
    if (!isMountPoint(record.mount)) store.update({ missingSince: undefined });
    else if (record.missingSince === undefined) store.update({ missingSince: Date.now() });
    else if (Date.now() - record.missingSince > REMOVED_FOLDER_MS) {
      await deleteStore(store);
      this.pruned.folders.push(store.folder);
    }
    // Until then it keeps every checkpoint.
    return undefined;
  }

  private async trying(store: Store, work: () => Promise<void>): Promise<void> {
    try {
      await work();
    } catch (error) {
      this.pruned.problems.push({ kind: 'store', folder: store.folder, fault: faultOf(error) });
    }
  }

  private stores(): Store[] {
    return listStores(this.data).filter((store) => store.format <= FORMAT);
  }

  private ownBytes(): number {
    return this.stores().reduce((sum, store) => sum + storeSize(store).ownBytes, 0);
  }
}

function wasUsedSince(store: Store, time: number): boolean {
  return readHistory(store).state.lastAt > time;
}

function isUntidy(store: Store): boolean {
  const packs = packsIn(storedObjects(store));
  const own = packs.filter((pack) => !isBorrowed(pack));
  return (
    own.length > 20 ||
    own.some((pack) => isUncompressed(pack) || statOf(lenderFileOf(pack))) ||
    looseObjects(storedObjects(store)).length > 2000
  );
}

function sweepStore(store: Store): void {
  const objects = storedObjects(store);
  sweep(store.file(STORE_FILES.scratch), /./);
  for (const directory of [
    store.directory,
    objects,
    ...['pack', ...fanOutDirectories(objects)].map((name) => path.join(objects, name)),
  ])
    sweep(directory);
}

function sweep(directory: string, temporary = /\.tmp$|^tmp_/): void {
  for (const name of namesIn(directory).filter((found) => temporary.test(found))) {
    const file = path.join(directory, name);
    if (Date.now() - Number(statOf(file)?.mtimeMs ?? Date.now()) > ABANDONED_MS) remove(file);
  }
}
