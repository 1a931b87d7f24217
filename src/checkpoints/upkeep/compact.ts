// Garbage collection: frees the space of objects that no checkpoint needs any more.
import fs from 'node:fs';
import path from 'node:path';
import { flushToDisk, namesIn, remove, replaceFile, uniqueName } from '../../system/files';
import { withLock } from '../../system/lock';
import { withReader, withWriter } from '../access/access';
import { checkpointsOfIntent } from '../access/intent';
import { findDamagedIndex, repairIfNeeded } from '../access/repair';
import { clientOf } from '../git/client';
import type { Git } from '../git/git';
import { isBorrowed, lenderFileOf, looseObjects, packsIn } from '../git/object-directory';
import { loosePath } from '../git/object-format';
import { isUncompressed } from '../git/pack-file';
import { checkpointsKept } from '../journal/journal';
import { loadScanState } from '../scan/scan-state';
import { storedObjects, type Writer } from '../session/session';
import { STORE_FILES } from '../store/layout';
import type { Store } from '../store/store';

const PACKING_MS = 60 * 60_000;

/**
 * Packs what is needed without the lock, which is the slow part. Under the lock it then adds what has come to be needed
 * meanwhile, and deletes the files that it began with. A reader that misses an object finds it in the new pack.
 */
export function compact(store: Store): Promise<void> {
  return withLock(store.file(STORE_FILES.compactingLock), PACKING_MS, async () => {
    // Beside the objects, so that a rename moves the new packs in.
    const staging = store.file(`packing.${uniqueName()}.tmp`);
    fs.mkdirSync(staging);
    try {
      await withReader(store, ({ shadow }) => repack(store, shadow.with({ timeoutMs: PACKING_MS }), staging));
    } finally {
      remove(staging);
    }
  });
}

async function repack(store: Store, git: Git, staging: string): Promise<void> {
  const objects = storedObjects(store);
  if (await findDamagedIndex(store)) await withWriter(store, repairIfNeeded);
  const begun = await withWriter(store, () => {
    const packs = packsIn(objects).filter((found) => !isBorrowed(found));
    for (const own of packs) remove(lenderFileOf(own));
    return { roots: neededRoots(store), loose: looseObjects(objects), packs };
  });
  const packed = await reachable(git, begun.roots);
  await pack(git, packed, staging, begun.packs.some(isUncompressed) ? ['--no-reuse-object'] : []);

  await withWriter(store, async (writer) => {
    const roots = neededRoots(store);
    const known = new Set(packed.map(idOf));
    const newRoots = roots.filter((root) => !known.has(root));
    const newRows = (await reachable(git, newRoots)).filter((row) => !known.has(idOf(row)));
    await pack(git, newRows, staging);
    const made = moveIn(staging, objects);
    for (const old of begun.packs.filter((found) => !made.includes(path.basename(found)))) {
      for (const extension of ['idx', 'pack', 'rev']) remove(`${old}.${extension}`);
    }
    for (const oid of begun.loose) remove(loosePath(objects, oid));
    await rewriteRefs(writer, roots);
    // Checked now, in the background, so that the next hook does not find the seal broken.
    await repairIfNeeded(writer);
  });
}

function neededRoots(store: Store): string[] {
  const { checkpoint } = loadScanState(store);
  return [...new Set([...checkpointsKept(store), ...checkpointsOfIntent(store), ...(checkpoint ? [checkpoint] : [])])];
}

/** Rows of an id and a path. The path lets git store versions of one file as differences. */
async function reachable(git: Git, roots: string[]): Promise<string[]> {
  if (roots.length === 0) return [];
  const args = ['rev-list', '--objects', '--ignore-missing', '--missing=allow-any', '--stdin'];
  return (await git.output(args, `${roots.join('\n')}\n`)).toString('latin1').split('\n').slice(0, -1);
}

function idOf(row: string): string {
  return row.slice(0, 40);
}

async function pack(git: Git, rows: string[], directory: string, options: string[] = []): Promise<void> {
  if (rows.length === 0) return;
  const args = [
    'pack-objects',
    '-q',
    '--non-empty',
    '--honor-pack-keep',
    '--delta-base-offset',
    '--threads=1',
    '--window-memory=64m',
    ...options,
  ];
  const input = Buffer.from(`${rows.join('\n')}\n`, 'latin1');
  const name = await git
    .with({ config: ['core.bigFileThreshold=32m'] })
    .output([...args, path.join(directory, 'pack')], input);
  // The new pack is about to be the only copy.
  if (name.length > 0)
    await (await clientOf(git)).raw('verify-pack', path.join(directory, `pack-${name.toString().trim()}.idx`));
}

function moveIn(staging: string, objects: string): string[] {
  const names = namesIn(staging)
    .filter((name) => name.endsWith('.pack'))
    .map((name) => path.basename(name, '.pack'));
  for (const file of names.flatMap((name) => [`${name}.pack`, `${name}.idx`])) {
    flushToDisk(path.join(staging, file));
    fs.renameSync(path.join(staging, file), path.join(objects, 'pack', file));
  }
  flushToDisk(path.join(objects, 'pack'));
  return names;
}

/** A root that is not in the store gets no ref, which git would take for corruption. */
export async function rewriteRefs({ store, objects }: Writer, roots = neededRoots(store)): Promise<void> {
  const sizes = await objects.sizes(roots);
  const rows = roots
    .filter((_, i) => sizes[i] !== undefined)
    .sort()
    .map((root) => `${root} refs/checkpoints/${root}\n`);
  replaceFile(store.file(STORE_FILES.shadow, 'packed-refs'), rows.join(''));
  for (const name of namesIn(store.file(STORE_FILES.shadow, 'refs', 'checkpoints')))
    remove(store.file(STORE_FILES.shadow, 'refs', 'checkpoints', name));
}
