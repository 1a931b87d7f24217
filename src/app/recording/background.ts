// Work that no agent should wait for. Each task is a call of the command line in a process of its own.
import { spawn } from 'node:child_process';
import path from 'node:path';
import {
  addPreview,
  isUpkeepDue,
  readSettings,
  recordPreviewFailure,
  type DataDirectory,
  type LogEntry,
  type Side,
  type Store,
} from '../../checkpoints';
import { faultOf } from '../../system/faults';
import { takePicture } from '../../system/screenshot';

/** Given to `hook` in place of an agent's name. */
export const BACKGROUND_TASKS = { finish: ':finish', preview: ':preview' };

export function afterCheckpoint(store: Store, entry: LogEntry): void {
  const { data } = store;
  const turn = entry.kind === 'turn' ? entry : undefined;
  const side = turn?.state === 'running' ? 'before' : 'after';
  // A picture taken late would show the agent's work as the state before it.
  const isLate = side === 'before' ? turn?.startedLate : turn?.closedLate;
  if (!isLate && readSettings(data, store).settings.previewUrl)
    startInBackground(data, ['hook', BACKGROUND_TASKS.preview, store.id, String(entry.id), side]);
  if (side === 'after' && isUpkeepDue(data)) startInBackground(data, ['prune', '--if-due']);
}

export async function capturePreview(store: Store, turn: number, side: Side): Promise<void> {
  const url = readSettings(store.data, store).settings.previewUrl;
  try {
    if (url) await addPreview(store, turn, side, await takePicture(url, store.data.env));
  } catch (error) {
    recordPreviewFailure(store, faultOf(error));
  }
}

export function startInBackground(data: DataDirectory, args: string[]): void {
  // All bundles lie in one directory.
  spawn(process.execPath, [path.join(__dirname, 'cli.js'), ...args], {
    // Windows cannot remove a folder that a process runs in.
    cwd: path.parse(data.path).root,
    env: { ...data.env, TURNBACK_HOME: data.path, ELECTRON_RUN_AS_NODE: '1' },
    detached: true,
    stdio: 'ignore',
    windowsHide: true,
  })
    .on('error', () => undefined)
    .unref();
}
