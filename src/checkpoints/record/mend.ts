// A scan trusts that the files which it does not read are in the store already. This is what keeps that true.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { TurnbackError } from '../errors';
import { digest, isNearlyFull, readText, remove, renameOver, replaceFile, statOf } from '../files';
import { isSoundLoose } from '../git/loose-file';
import { fanOutDirectories, flushObjects, looseObjects, packsIn } from '../git/object-directory';
import { DamagedObject, EMPTY_TREE, loosePath } from '../git/object-format';
import { hasTrueChecksum } from '../git/pack-file';
import { requireWorkingGit } from '../git/version';
import { inBatches } from '../pacer';
import { STORE_FILES } from '../store/layout';
import { storedObjects, type Writer } from '../store/session';
import type { Store } from '../store/store';
import { isBorrowed } from './borrow';
import { Checkpoint } from './checkpoint';
import { discardScanState, loadScanState } from './scan-state';

const SALVAGE_MS = 30 * 60_000;

/** Has the next checkpoint check the store. */
export function markDamaged(store: Store, fault: DamagedObject['fault']): void {
  try {
    if (readText(store.file(STORE_FILES.damage)) !== 'corrupt') replaceFile(store.file(STORE_FILES.damage), fault);
  } catch {
    // The damage will be met again.
  }
}

/** The seal that each writer found, if it looked. */
const checkedSeals = new WeakMap<Writer, string | undefined>();

/** Notices if anything but a writer has touched the objects. It must come before this writer adds any. */
export function checkSeal(writer: Writer): void {
  if (checkedSeals.has(writer)) return;
  const seal = readText(writer.store.file(STORE_FILES.seal));
  checkedSeals.set(writer, seal);
  if (seal !== sealOf(writer.store)) markDamaged(writer.store, 'missing');
}

/** A writer that never looked leaves the seal as it was, which at worst costs the next one a check. */
export function reseal(writer: Writer): void {
  try {
    const seal = checkedSeals.has(writer) ? sealOf(writer.store) : undefined;
    if (seal !== undefined && seal !== checkedSeals.get(writer)) replaceFile(writer.store.file(STORE_FILES.seal), seal);
  } catch {
    // The work is done.
  }
}

/** Removes damaged objects and, if the last checkpoint needs one, makes the next scan read every file again. */
export async function mendIfNeeded(writer: Writer): Promise<void> {
  checkSeal(writer);
  const fault = readText(writer.store.file(STORE_FILES.damage));
  if (fault === undefined) return;
  if (fault !== 'missing' || !(await isLastScanWhole(writer))) {
    await requireWorkingGit(writer.shadow);
    await removeCorruptObjects(writer);
    writer.objects.close();
    writer.trees.forget();
    if (!(await isLastScanWhole(writer))) discardScanState(writer.store);
    writer.trees.forget();
  }
  remove(writer.store.file(STORE_FILES.damage));
}

/** Damage inside a file leaves the seal as it was, so upkeep looks for it while the disk may still have the bytes. */
export async function findCorruption(store: Store): Promise<boolean> {
  const objects = storedObjects(store);
  const [loose, packs] = [
    await corruptLoose(objects),
    await corruptPacks(packsIn(objects).filter((pack) => !isBorrowed(pack))),
  ];
  if (loose.length + packs.length > 0) markDamaged(store, 'corrupt');
  return loose.length + packs.length > 0;
}

/** Git passes over a pack whose index is damaged, so all in it would look unneeded. */
export async function findDamagedIndex(store: Store): Promise<boolean> {
  for (const pack of packsIn(storedObjects(store))) {
    if (await hasTrueChecksum(`${pack}.idx`)) continue;
    markDamaged(store, 'corrupt');
    return true;
  }
  return false;
}

/** The boot is part of it, since a power cut can leave the newest objects empty. */
function sealOf(store: Store): string {
  const objects = storedObjects(store);
  const boot = readText('/proc/sys/kernel/random/boot_id') ?? Math.round((Date.now() / 1000 - os.uptime()) / 600);
  const directories = [...fanOutDirectories(objects), 'pack'].map(
    (name) => fs.statSync(`${objects}/${name}`, { throwIfNoEntry: false })?.mtimeMs,
  );
  const packs = packsIn(objects).flatMap((pack) => [statOf(`${pack}.pack`)?.size, statOf(`${pack}.idx`)?.size]);
  return digest([boot, ...directories, ...packs].join());
}

async function isLastScanWhole(writer: Writer): Promise<boolean> {
  const { checkpoint } = loadScanState(writer.store);
  if (!checkpoint) return true;
  try {
    await Checkpoint.load(writer, checkpoint);
    const oids = new Set(
      (await writer.trees.differences(EMPTY_TREE, checkpoint)).flatMap(({ after }) => after?.oid ?? []),
    );
    return !(await writer.objects.sizes([...oids])).includes(undefined);
  } catch (error) {
    if (error instanceof DamagedObject) return false;
    throw error;
  }
}

async function removeCorruptObjects(writer: Writer): Promise<void> {
  const { directory } = writer.objects;
  for (const oid of await corruptLoose(directory)) remove(loosePath(directory, oid));
  for (const pack of await corruptPacks(packsIn(directory)))
    await ((await hasTrueChecksum(`${pack}.pack`)) ? reindex : salvage)(writer, pack);
}

async function corruptLoose(objects: string): Promise<string[]> {
  const corrupt: string[] = [];
  await inBatches(looseObjects(objects), async (oid) => {
    if (!(await isSoundLoose(objects, oid))) corrupt.push(oid);
  });
  return corrupt;
}

/** Judged here and not by git, which can also fail for want of memory, and a sound pack must never go. */
async function corruptPacks(packs: string[]): Promise<string[]> {
  const corrupt = [];
  for (const pack of packs)
    if (!((await hasTrueChecksum(`${pack}.pack`)) && (await hasTrueChecksum(`${pack}.idx`)))) corrupt.push(pack);
  return corrupt;
}

/** A pack that is sound needs only a new index. If git cannot make one, the pack stays for the next try. */
async function reindex(writer: Writer, pack: string): Promise<void> {
  const index = path.join(writer.scratch(), 'pack.idx');
  await writer.shadow.with({ timeoutMs: SALVAGE_MS }).run(['index-pack', '-o', index, `${pack}.pack`]);
  renameOver(index, `${pack}.idx`);
}

/** Without its index git no longer sees a pack, and so writes out again whatever it can still read from it. */
async function salvage(writer: Writer, pack: string): Promise<void> {
  const { directory } = writer.objects;
  remove(`${pack}.idx`);
  const input = fs.createReadStream(`${pack}.pack`);
  const git = writer.shadow.with({ timeoutMs: SALVAGE_MS });
  const { killed } = await git.run(['unpack-objects', '-r', '-q'], { input, mayFail: true });
  // The pack stays for the next try, since the salvage may have stopped short.
  if (killed) throw new TurnbackError('failed', 'Git was killed while it mended the store. Try again.');
  if (isNearlyFull(directory)) throw new TurnbackError('failed', 'The disk is too full to mend the store.');
  await flushObjects(directory, looseObjects(directory));
  for (const extension of ['pack', 'keep', 'rev']) remove(`${pack}.${extension}`);
}
