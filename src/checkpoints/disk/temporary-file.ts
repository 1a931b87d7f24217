import fs from 'node:fs';
import { promisify } from 'node:util';
import { copyAcl } from '../../system/acls';
import { hasCode } from '../../system/faults';
import { statOf } from '../../system/files';
import { onDisk, parentOf } from '../../system/paths';
import { isLink, OWNER_ONLY, type Entry } from '../git/entry';
import type { Objects } from '../git/objects';
import { EXECUTABLE } from '../git/trees';

const fsync = promisify(fs.fsync);

/** Writes a file's content, owner and bits under a temporary name. `replaced` is the file that it will replace. */
export async function writeTemporary(
  root: string,
  objects: Objects,
  name: string,
  to: Entry,
  replaced?: { path: string; from: Entry },
): Promise<void> {
  const temporary = onDisk(root, name);
  if (isLink(to)) fs.symlinkSync(await objects.read(to.oid), temporary);
  else {
    // Private from the start, where the bits are known: a secret is never readable on its way.
    const descriptor = fs.openSync(
      temporary,
      'wx',
      to.permissions !== undefined ? 0o600 : to.mode === EXECUTABLE ? 0o777 : 0o666,
    );
    try {
      await objects.stream(to.oid, (chunk) => fs.writeFileSync(descriptor, chunk));
      await fsync(descriptor);
    } finally {
      fs.closeSync(descriptor);
    }
  }
  // A change of owner clears the set-user-id bit, so the bits come last.
  giveOwner(temporary, onDisk(root, replaced?.path ?? parentOf(name)), replaced !== undefined);
  const { permissions, hasAcl } = to;
  if (permissions === undefined) return;
  const losesAcl = hasAcl && !(replaced?.from.hasAcl && (await copyAcl(onDisk(root, replaced.path), temporary)));
  tolerating(() => fs.chmodSync(temporary, losesAcl ? permissions & OWNER_ONLY : permissions));
}

/** A replaced file keeps its owner. What root makes anew belongs to the owner of the directory that it lies in. */
export function giveOwner(file: fs.PathLike, model: fs.PathLike, replaces: boolean): void {
  const user = process.getuid?.();
  const owner = user === undefined || (!replaces && user !== 0) ? undefined : statOf(model);
  if (!owner || (Number(owner.uid) === user && Number(owner.gid) === process.getgid?.())) return;
  tolerating(() => fs.lchownSync(file, Number(owner.uid), Number(owner.gid)));
}

/** Some disks have no owners or bits, and only root may give a file away. */
export function tolerating(change: () => void): void {
  try {
    change();
  } catch (error) {
    if (!hasCode(error, 'EPERM', 'ENOTSUP', 'EINVAL', 'ENOSYS')) throw error;
  }
}

/** The name of a file that an operation is about to rename into place. */
export const TEMPORARY_NAME = /^\.turnback-[0-9a-f]{16}-\d+\.tmp$/;
