// Frees the space of objects that no checkpoint needs any more.
import fs from 'node:fs';
import path from 'node:path';
import { flushToDisk, namesIn, remove, replaceFile } from '../files';
import { clientOf } from '../git/client';
import type { Git } from '../git/git';
import { looseObjects, packsIn } from '../git/object-directory';
import { loosePath } from '../git/object-format';
import { isBorrowed, lenderFileOf } from '../record/borrow';
import { loadScanState } from '../record/scan-state';
import { withReader, withWriter } from '../sessions';
import { readHistory } from '../store/journal';
import { withLock } from '../store/lock';
import { storedObjects } from '../store/session';
import type { Store } from '../store/store';

const PACKING_MS = 60 * 60_000;

/**
 * Packs what is needed without the lock, which is the slow part. Under the lock it then adds what has come to be needed
 * meanwhile, and deletes the files that it began with. A reader that misses an object finds it in the new pack.
 */
export function compact(store: Store): Promise<void> {
  const objects = storedObjects(store);
  return withLock(store.file('compacting'), PACKING_MS, async () => {
    const begun = await withWriter(store, () => {
      for (const pack of packsIn(objects)) if (!isBorrowed(pack)) remove(lenderFileOf(pack));
      return {
        roots: neededRoots(store),
        loose: looseObjects(objects),
        packs: packsIn(objects).filter((pack) => !isBorrowed(pack)),
      };
    });
    // Built aside, so that no hook takes the new files for damage.
    await withReader(store, async (session) => {
      const git = session.shadow.with({ timeoutMs: PACKING_MS });
      const staging = session.scratch();
      const packed = await reachable(git, begun.roots);
      await pack(git, packed, staging);
      await withWriter(store, async (writer) => {
        const roots = neededRoots(store);
        const known = new Set(packed.map(idOf));
        const later = await reachable(
          git,
          roots.filter((root) => !known.has(root)),
        );
        await pack(
          git,
          later.filter((row) => !known.has(idOf(row))),
          staging,
        );
        const made = moveIn(staging, objects);
        writer.objects.close();
        for (const old of begun.packs.filter((found) => !made.includes(path.basename(found)))) {
          for (const extension of ['idx', 'pack', 'rev', 'keep']) remove(`${old}.${extension}`);
        }
        for (const oid of begun.loose) remove(loosePath(objects, oid));
        rewriteRefs(store, roots);
      });
    });
  });
}

function neededRoots(store: Store): string[] {
  const { checkpoint } = loadScanState(store);
  return [...new Set([...readHistory(store).checkpoints, ...(checkpoint ? [checkpoint] : [])])];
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

async function pack(git: Git, rows: string[], directory: string): Promise<void> {
  if (rows.length === 0) return;
  const args = [
    'pack-objects',
    '-q',
    '--non-empty',
    '--honor-pack-keep',
    '--delta-base-offset',
    '--threads=1',
    '--window-memory=64m',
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

function rewriteRefs(store: Store, roots: string[]): void {
  const rows = [...roots].sort().map((root) => `${root} refs/checkpoints/${root}\n`);
  replaceFile(store.file('shadow', 'packed-refs'), rows.join(''));
  for (const name of namesIn(store.file('shadow', 'refs', 'checkpoints')))
    remove(store.file('shadow', 'refs', 'checkpoints', name));
}
