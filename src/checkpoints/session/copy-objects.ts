// Brings objects of another folder's store within a session's reach.
import fs from 'node:fs';
import path from 'node:path';
import { remove } from '../../system/files';
import { inBatches } from '../../system/pacer';
import { TREE, type TreeItem } from '../git/trees';
import { sizeOf } from '../journal/journal-file';
import type { Session } from './session';

/** A larger blob goes through a file, so that it is never held in memory. */
const LARGE_BYTES = 8 << 20;

/** Copies the items that `to` lacks, a tree with all that is below it. */
export async function copyObjects(from: Session, to: Session, items: TreeItem[]): Promise<void> {
  const trees: Buffer[] = [];
  for (let level = items; level.length > 0;) {
    const distinct = [...new Map(level.map((item) => [item.oid, item])).values()];
    const held = await to.objects.sizes(distinct.map(({ oid }) => oid));
    const missing = distinct.filter((_, i) => held[i] === undefined);
    const below: TreeItem[][] = [];
    await inBatches(missing, async ({ mode, oid }) => {
      if (mode !== TREE) return copyBlob(from, to, oid);
      trees.push(await from.objects.read(oid));
      below.push([...(await from.trees.items(oid)).values()]);
    });
    level = below.flat();
  }
  // Last, since a tree that a store holds is taken to be whole.
  for (const tree of trees.reverse()) to.objects.write('tree', tree);
}

async function copyBlob(from: Session, to: Session, oid: string): Promise<void> {
  const bytes = await from.objects.readUpTo(oid, LARGE_BYTES);
  if (bytes) {
    to.objects.write('blob', bytes);
    return to.objects.flushIfFull();
  }
  const file = path.join(to.scratch(), oid);
  await from.objects.stream(oid, (chunk) => fs.appendFileSync(file, chunk));
  await to.objects.writeLarge(sizeOf(file), fs.createReadStream(file));
  remove(file);
}
