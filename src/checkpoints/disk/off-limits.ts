// The places that Turnback never records or writes in. This judges single paths; a scan applies the same rules.
import { statOf } from '../../system/files';
import { nameOf, onDisk, parentOf, relativeTo } from '../../system/paths';
import { isLinkedWorktree, repositoryAround, repositoryAt, type RepositoryLocation } from '../git/repository-location';
import type { OffLimitsPlace } from '../model/notes';
import { isVersionControlName } from '../model/special-files';
import type { Store } from '../store/store';

interface Visited {
  reason?: OffLimitsPlace;
  /** Reached through no link. */
  isDirectory: boolean;
  /** The paths of Turnback's data, and of that of each repository on the way here. */
  data: string[];
}

/** Caches what it finds on disk, so make a new one for each piece of work. */
export class OffLimits {
  private readonly places = new Map<string, Visited>();

  constructor(private readonly store: Store) {
    const data = [...ownDataIn(store), ...gitDataIn(store, repositoryAround(store.folder))];
    this.places.set('', { isDirectory: true, data });
  }

  /** The off-limits place that this path is, or lies in. */
  reasonFor(path: string): OffLimitsPlace | undefined {
    return this.placeAt(path).reason;
  }

  private placeAt(path: string): Visited {
    const place = this.places.get(path) ?? this.enter(this.placeAt(parentOf(path)), path);
    this.places.set(path, place);
    return place;
  }

  private enter(parent: Visited, path: string): Visited {
    const barred = (kind: OffLimitsPlace['kind']): Visited => ({ ...parent, reason: { kind, path } });
    if (parent.reason !== undefined) return parent;
    if (isVersionControlName(nameOf(path), parentOf(path))) return barred('dot-git');
    if (parent.data.includes(path)) return barred('data');
    if (!parent.isDirectory || !this.isDirectory(path)) return { ...parent, isDirectory: false };
    const absolute = `${this.store.folder}/${path}`;
    if (isLinkedWorktree(absolute)) return barred('worktree');
    return { isDirectory: true, data: [...parent.data, ...gitDataIn(this.store, repositoryAt(absolute))] };
  }

  private isDirectory(path: string): boolean {
    try {
      return statOf(onDisk(this.store.folder, path))?.isDirectory() ?? false;
    } catch {
      return false;
    }
  }
}

/** The data directory as a path in the folder, if it lies there. */
export function ownDataIn({ folder, data }: Store): string[] {
  return [relativeTo(folder, data.path) ?? []].flat();
}

/** The same for a repository's data, which need not be named `.git`. */
export function gitDataIn({ folder }: Store, location: RepositoryLocation | undefined): string[] {
  return (location ? [location.gitDir, location.commonDir] : []).flatMap((data) => relativeTo(folder, data) ?? []);
}
