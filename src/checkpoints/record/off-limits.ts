// What is never Turnback's to record or to write, for single paths. A walk meets the same places on its way down.
import { statOf } from '../files';
import { isLinkedWorktree, repositoryAround, repositoryAt, type RepositoryLocation } from '../git/repository-location';
import { foldName, nameOf, onDisk, parentOf, relativeTo } from '../paths';
import type { Store } from '../store/store';

interface Place {
  reason?: string;
  /** Reached through no link. */
  isDirectory: boolean;
  /** The paths of Turnback's data, and of that of each repository on the way here. */
  data: string[];
}

/** It looks at each path once, so it serves one piece of work. */
export class OffLimits {
  private readonly places = new Map<string, Place>();

  constructor(private readonly store: Store) {
    const data = [...ownDataIn(store), ...gitDataIn(store, repositoryAround(store.folder))];
    this.places.set('', { isDirectory: true, data });
  }

  /** A clause that names the place which this path is, or lies in. Undefined for any other path. */
  reasonFor(path: string): string | undefined {
    return this.placeAt(path).reason;
  }

  private placeAt(path: string): Place {
    const place = this.places.get(path) ?? this.enter(this.placeAt(parentOf(path)), path);
    this.places.set(path, place);
    return place;
  }

  private enter(parent: Place, path: string): Place {
    const barred = (reason: string): Place => ({ ...parent, reason });
    if (parent.reason !== undefined) return parent;
    if (foldName(nameOf(path)) === '.git') return barred("git's own data is never recorded");
    if (parent.data.includes(path)) return barred(`${path} is git's or Turnback's own data, which is never recorded`);
    if (!parent.isDirectory || !this.isDirectory(path)) return { ...parent, isDirectory: false };
    const absolute = `${this.store.folder}/${path}`;
    if (isLinkedWorktree(absolute)) return barred(`${path} is a linked worktree, with a history of its own`);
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
