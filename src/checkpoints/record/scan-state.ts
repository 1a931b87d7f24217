// What the last scan saw, so that the next reads only what changed. It is a cache: without it, a scan reads everything.
//
// Most files' stamps lie in a git index, because git checks them several times faster than Node can. Rewriting that
// index costs more than the check, so files that changed since wait in `recent` until there are many.
import fs from 'node:fs';
import { digest, namesIn, readBytes, remove, replaceFile, statOf, uniqueName } from '../files';
import { IndexFile, serializeIndex, type IndexEntry } from '../git/index-file';
import { isSettled, isSettledForGit, sameStamp, stampOf, type Stamp } from '../git/stamp';
import type { CheckpointId } from '../model';
import { splitNul } from '../paths';
import type { Session, Writer } from '../store/session';
import type { Store } from '../store/store';
import type { Problem } from './checkpoint';
import { Listing, type DirectoryRecord } from './listing';
import type { TrackedDigests, Walked } from './walk';

export interface SeenFile {
  oid: string;
  stamp: Stamp;
  /** When the stamp was taken, or a little earlier. */
  lookedAt: number;
}

export interface ScanState extends Walked {
  checkpoint?: CheckpointId;
  index?: { name: string; stamp: Stamp };
  recent: Map<string, SeenFile>;
  /** Listed files that the checkpoint does not hold. They are tried again each time. */
  skipped: Map<string, Problem | 'gone'>;
}

interface Saved {
  checkpoint?: CheckpointId;
  index?: ScanState['index'];
  tracked: TrackedDigests;
  directories: [string, DirectoryRecord][];
  recent: [string, SeenFile][];
  skipped: [string, Problem | 'gone'][];
}

const STATE = 'state';
const MANY_FILES = 400;

export function emptyScanState(): ScanState {
  return { listing: new Listing(new Map()), tracked: [], recent: new Map(), skipped: new Map() };
}

export function loadScanState(store: Store): ScanState {
  const bytes = readBytes(store.file('scan', STATE));
  const json = bytes?.subarray(40);
  // A state that is wrong in one byte could hide a change for good.
  if (!json || digest(json) !== bytes?.toString('latin1', 0, 40)) return emptyScanState();
  const { directories, recent, skipped, ...rest } = JSON.parse(json.toString()) as Saved;
  return { ...rest, listing: new Listing(new Map(directories)), recent: new Map(recent), skipped: new Map(skipped) };
}

export function discardScanState(store: Store): void {
  remove(store.file('scan'));
}

export function isUnchanged(seen: SeenFile, stamp: Stamp): boolean {
  return sameStamp(seen.stamp, stamp) && isSettled(seen.stamp, seen.lookedAt);
}

/** The indexed files whose stamps have changed, or undefined if git cannot say for every one. */
export async function staleInIndex(session: Session, { index }: ScanState): Promise<string[] | undefined> {
  if (!index) return [];
  const file = session.store.file('scan', index.name);
  const git = session.shadow.with({ variables: { GIT_INDEX_FILE: file, GIT_WORK_TREE: session.store.folder } });
  const { ok, stdout, stderr } = await git.run(['diff-files', '--name-only', '-z'], { mayFail: true });
  // Git takes a missing index for an empty one, and only warns of a file that it may not look at.
  const stats = statOf(file);
  const intact = stats && sameStamp(withoutDevice(stampOf(stats)), withoutDevice(index.stamp));
  return ok && intact && stderr === '' ? splitNul(stdout) : undefined;
}

/** `dead` counts indexed files that are no longer listed, which git reports again at every scan. */
export function saveScanState(writer: Writer, state: ScanState, dead: number): void {
  const { store } = writer;
  const settled = [...state.recent].filter(([, seen]) => isSettledForGit(seen.stamp, seen.lookedAt));
  const { index, recent } = settled.length + dead > MANY_FILES ? rewriteIndex(store, state, settled) : state;
  const { checkpoint, tracked, listing, skipped } = state;
  const saved: Saved = {
    checkpoint,
    index,
    tracked,
    directories: [...listing.directories],
    recent: [...recent],
    skipped: [...skipped],
  };
  const json = Buffer.from(JSON.stringify(saved));
  replaceFile(store.file('scan', STATE), Buffer.concat([Buffer.from(digest(json)), json]));
  for (const name of namesIn(store.file('scan')))
    if (name !== STATE && name !== index?.name) remove(store.file('scan', name));
}

function rewriteIndex(
  store: Store,
  state: ScanState,
  settled: [string, SeenFile][],
): Pick<ScanState, 'index' | 'recent'> {
  const { listing, skipped } = state;
  const old = state.index && IndexFile.parse(fs.readFileSync(store.file('scan', state.index.name)));
  if (state.index && !old) throw new Error('The index of the store changed while it was in use.');
  const stays = ({ path }: IndexEntry): boolean =>
    !state.recent.has(path) && !skipped.has(path) && listing.kindOf(path) !== undefined;
  const entries = old?.plainEntries().filter(stays) ?? [];
  const recent = new Map(state.recent);
  for (const [path, { oid, stamp }] of settled) {
    entries.push({ path, oid, stamp });
    recent.delete(path);
  }
  // A new name each time, so that a reader never pairs one state with another's index.
  const name = `index-${uniqueName()}`;
  replaceFile(store.file('scan', name), serializeIndex(entries));
  return { index: { name, stamp: stampOf(fs.lstatSync(store.file('scan', name), { bigint: true })) }, recent };
}

/** Device numbers can change at a reboot. */
function withoutDevice(stamp: Stamp): Stamp {
  return stamp.map((value, i) => (i === 4 ? 0 : value)) as unknown as Stamp;
}
