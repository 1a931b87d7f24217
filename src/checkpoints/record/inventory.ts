// Notes the left-out files that a turn starts with, so that its end can tell which it destroyed.
import { ancestorsOf, nameOf, parentOf } from '../../system/paths';
import { checkSeal, unlessDamaged } from '../access/repair';
import { Disk } from '../disk/disk';
import type { Entry } from '../git/entry';
import type { CheckpointId } from '../model/history';
import type { InventoryItem } from '../model/ignored';
import { sideFilesOf } from '../model/special-files';
import type { Omission } from '../scan/listing';
import { IGNORE_FILES, Rules } from '../scan/rules';
import { Checkpoint } from '../session/checkpoint';
import type { Session, Writer } from '../session/session';
import { isFile, Survey } from './survey';

const COPIED_BYTES = { ofEach: 1 << 20, inAll: 5 << 20 };
/** A coarse clock's tick, and the time from a survey to its turn's line in the journal. */
const SETTLED_MS = 5000;

/** Undefined if nothing is left out that a person would miss. What changed after `beganAt` is passed over. */
export async function takeInventory(
  writer: Writer,
  omissions: ReadonlyMap<string, Omission>,
  beganAt = Infinity,
): Promise<CheckpointId | undefined> {
  const found = await new Survey(writer.store, await unlessDamaged(settledItems(writer), undefined)).itemsAt([
    ...omissions.keys(),
  ]);
  const inventory = found.filter((item) => !isFile(item) || item.changedAt < beganAt);
  if (inventory.length === 0) return undefined;
  const isIgnored = ({ path }: InventoryItem): boolean =>
    [path, ...ancestorsOf(path)].some((step) => omissions.get(step) === 'ignored');
  const files = writer.settings.keepIgnored ? await setAside(writer, inventory.filter(isIgnored)) : [];
  return (await Checkpoint.empty(writer).edit({ files, info: { inventory } })).keep(writer);
}

/** Those of the last turn's inventory that had been still for so long that any later write must alter their stat data. */
async function settledItems(writer: Writer): Promise<Map<string, InventoryItem> | undefined> {
  const { inventory, startedAt = 0 } = writer.journal.recent.turns.at(-1) ?? {};
  const items = inventory ? (await Checkpoint.load(writer, inventory)).info.inventory : undefined;
  return (
    items &&
    new Map(items.filter(({ changedAt }) => changedAt < startedAt - SETTLED_MS).map((item) => [item.path, item]))
  );
}

/** The inventory with one file as it is now, after the person has saved it. Undefined if it does not list the file. */
export async function withSavedFile(writer: Writer, id: CheckpointId, path: string): Promise<CheckpointId | undefined> {
  const earlier = await Checkpoint.load(writer, id);
  const { inventory = [] } = earlier.info;
  if (!inventory.some((item) => item.path === path)) return undefined;
  checkSeal(writer);
  const saved = await new Survey(writer.store).itemsAt([path]);
  const files = (await earlier.entry(path)) ? await setAside(writer, saved) : [];
  const info = { inventory: inventory.flatMap((item) => (item.path === path ? saved : item)) };
  return (await earlier.edit({ files, info })).keep(writer);
}

/** Stores the small files, each with its side files or not at all. */
async function setAside(writer: Writer, items: InventoryItem[]): Promise<Map<string, Entry | undefined>> {
  const [disk, copies] = [new Disk(writer.store.folder), new Map<string, Entry | undefined>()];
  const isWithheld = withholding(writer);
  const sideFiles = new Map(items.filter(({ kind }) => kind === 'side-file').map((item) => [item.path, item]));
  let room = COPIED_BYTES.inAll;
  for (const item of items.filter((each) => isFile(each) && each.kind !== 'side-file')) {
    const parts = [item, ...sideFilesOf(item.path).flatMap((path) => sideFiles.get(path) ?? [])];
    const bytes = parts.reduce((sum, { size }) => sum + size, 0);
    if (bytes > Math.min(room, COPIED_BYTES.ofEach) || (await isWithheld(item.path))) continue;
    room -= bytes;
    for (const { path } of parts) copies.set(path, (await disk.file(path, writer.objects)).entry);
  }
  return copies;
}

/** Tells whether an ignore file other than git's names a file, or a directory above it. */
function withholding(session: Session): (path: string) => Promise<boolean> {
  const known = new Map<string, Promise<Rules | undefined>>();
  const enter = async (directory: string): Promise<Rules | undefined> => {
    const outer = directory === '' ? await Rules.around(session, new Set()) : await rulesIn(parentOf(directory));
    if (directory === '') return outer?.withMarkers(IGNORE_FILES);
    return outer?.isWithheld(nameOf(directory), true) === false
      ? outer.into(nameOf(directory)).withMarkers(IGNORE_FILES)
      : undefined;
  };
  const rulesIn = (directory: string): Promise<Rules | undefined> => {
    if (!known.has(directory)) known.set(directory, enter(directory));
    return Promise.resolve(known.get(directory));
  };
  return async (path) => (await rulesIn(parentOf(path)))?.isWithheld(nameOf(path), false) ?? true;
}
