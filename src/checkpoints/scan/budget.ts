import { Failure, type Fault } from '../../system/faults';
import { ancestorsOf } from '../../system/paths';
import type { Settings } from '../store/settings';

/** The folder is more than a checkpoint may take, even with its heaviest directories left out. */
export function overLimit(limit: Fault<'over-limit'>['limit'], { listingSeconds, pauseMinutes }: Settings): Failure {
  return new Failure({ kind: 'over-limit', limit, listingSeconds, pauseMinutes });
}

/** The heavy directory that this path is, or lies in. */
export function heavyAround(heavy: ReadonlySet<string>, path: string): string | undefined {
  return heavy.size === 0 ? undefined : [...ancestorsOf(path), path].find((step) => heavy.has(step));
}

interface NewFile {
  path: string;
  size: number;
}

interface Weighed {
  path: string;
  weight: number;
  /** Lightest first. */
  children: Weighed[];
  /** The part of `weight` that lies in them. */
  inChildren: number;
  isEstablished?: boolean;
}

/** A directory whose child has this share of its weight is spared, and the child goes alone. */
const DOMINANT_SHARE = 0.8;

/**
 * The directories to leave out so that the remaining new files fit, or undefined if no choice of directories is enough.
 * An established directory holds other work, and is spared as long as most of its weight lies in its children.
 */
export function heaviestDirectories(
  added: NewFile[],
  { maxNewMB, maxNewFiles }: Settings,
  isEstablished: (directory: string) => boolean,
): string[] | undefined {
  const chosen = new Set<string>();
  const limits: [limit: number, weigh: (file: NewFile) => number][] = [
    [maxNewMB * 1e6, ({ size }) => size],
    [maxNewFiles, () => 1],
  ];
  for (const [limit, weigh] of limits) {
    const left = added.filter(({ path }) => heavyAround(chosen, path) === undefined);
    if (left.reduce((sum, file) => sum + weigh(file), 0) <= limit) continue;
    const root = weighTree(left, weigh);
    while (root.weight > limit) {
      const heaviest = takeHeaviest(root, isEstablished);
      if (!heaviest) return undefined;
      chosen.add(heaviest.path);
    }
  }
  return [...chosen].filter((directory) => heavyAround(chosen, directory) === directory);
}

function weighTree(files: NewFile[], weigh: (file: NewFile) => number): Weighed {
  const root: Weighed = { path: '', weight: 0, children: [], inChildren: 0 };
  const directories = new Map([['', root]]);
  for (const file of files) {
    const weight = weigh(file);
    let parent = root;
    root.weight += weight;
    for (const path of ancestorsOf(file.path)) {
      let directory = directories.get(path);
      if (!directory) {
        directories.set(path, (directory = { path, weight: 0, children: [], inChildren: 0 }));
        parent.children.push(directory);
      }
      directory.weight += weight;
      parent.inChildren += weight;
      parent = directory;
    }
  }
  // Of equal weights, the one that was listed first goes first.
  for (const { children } of directories.values()) children.reverse().sort((a, b) => a.weight - b.weight);
  return root;
}

/** Takes out of the tree the heaviest child or, if that is spared, the heaviest directory in it. */
function takeHeaviest(parent: Weighed, isEstablished: (directory: string) => boolean): Weighed | undefined {
  const child = parent.children.pop();
  if (!child) return undefined;
  child.isEstablished ??= isEstablished(child.path);
  const below = child.isEstablished ? child.inChildren : (child.children.at(-1)?.weight ?? 0);
  const taken = (below >= DOMINANT_SHARE * child.weight && takeHeaviest(child, isEstablished)) || child;
  parent.weight -= taken.weight;
  parent.inChildren -= taken.weight;
  if (taken !== child) parent.children.splice(placeFor(parent.children, child.weight), 0, child);
  return taken;
}

/** The position after the last one that is no heavier. */
function placeFor(sorted: Weighed[], weight: number): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((sorted[middle]?.weight ?? 0) <= weight) low = middle + 1;
    else high = middle;
  }
  return low;
}
