import { TurnbackError } from '../errors';
import { digest, readRecord, remove, replaceFile } from '../files';
import type { FolderStatus, Note } from '../model';
import { listStores } from './find-store';
import { readHistory } from './journal';
import { STORE_FILES } from './layout';
import { readSettings } from './settings';
import type { Store } from './store';

interface Failure {
  at: number;
  message: string;
  pause?: { until: number; settings: string };
}

export function folderStatus(store: Store): FolderStatus {
  const { settings, problems } = readSettings(store.data, store);
  const failure = readRecord<Failure>(store.file(STORE_FILES.failure), 'at', 'message');
  const removed = store.isRemoved;
  const notes: Note[] = [];
  const note = (kind: Note['kind'], message: string): number => notes.push({ kind, message, paths: [] });
  if (!settings.recording) note('recording-off', offMessage(store));
  else if (failure) note('recording-failed', `Recording failed: ${failure.message}`);
  if (removed) note('folder-removed', removedMessage(store));
  else if (earlierHistory(store))
    note('earlier-history', 'Another folder was recorded at this path. Adopt its history to use it here.');
  for (const problem of problems) note('settings', problem);
  const recording = !settings.recording ? 'off' : currentPause(store) ? 'paused' : 'on';
  return { recording, removed, failure: failure && { at: failure.at, message: failure.message }, notes };
}

/** The latest history of a folder that stood at this path before. */
export function earlierHistory(store: Store): Store | undefined {
  const others = listStores(store.data).filter((other) => other.id !== store.id && other.folder === store.folder);
  return others.find((other) => other.format === store.format && readHistory(other).turns.length > 0);
}

/** Kept for the person to see until a checkpoint succeeds. It never throws: the disk may be what failed. */
export function recordFailure(store: Store, message: string, pauseMs?: number): void {
  const at = Date.now();
  const pause =
    pauseMs === undefined ? currentPause(store)?.pause : { until: at + pauseMs, settings: settingsDigest(store) };
  try {
    store.ensure();
    replaceFile(store.file(STORE_FILES.failure), JSON.stringify({ at, message, pause } satisfies Failure));
  } catch {
    // The caller still reports the failure itself.
  }
}

export function clearFailure(store: Store): void {
  remove(store.file(STORE_FILES.failure));
}

export function requireRecording(store: Store): void {
  if (!readSettings(store.data, store).settings.recording)
    throw new TurnbackError('recording-off', `${offMessage(store)} Nothing was done.`);
}

export function requireFolder(store: Store): void {
  if (store.isRemoved) throw new TurnbackError('folder-removed', removedMessage(store));
}

export function requireUnpaused(store: Store): void {
  const failure = currentPause(store);
  if (failure) throw new TurnbackError('paused', failure.message);
}

/** A change of settings ends a pause, since it may be the cure. */
function currentPause(store: Store): Failure | undefined {
  const failure = readRecord<Failure>(store.file(STORE_FILES.failure), 'at', 'message');
  const pause = failure?.pause;
  return pause && pause.until > Date.now() && pause.settings === settingsDigest(store) ? failure : undefined;
}

function settingsDigest(store: Store): string {
  return digest(JSON.stringify(readSettings(store.data, store).settings));
}

function offMessage(store: Store): string {
  const here = store.record?.settings?.recording === false;
  return `Recording is off ${here ? 'for this folder' : 'everywhere'}. Switch it on with: turnback config recording true${here ? ' --folder' : ''}.`;
}

function removedMessage(store: Store): string {
  return `${store.folder} is gone. Its turns can still be read, and restored into a new folder (restore --to).`;
}
