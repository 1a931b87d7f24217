// Work that no agent should wait for. Each job is a call of the command line in a process of its own.
import { spawn } from 'node:child_process';
import path from 'node:path';
import { isUpkeepDue, readSettings, type DataDirectory, type Store, type Turn } from '../checkpoints';

/** Given to `hook` in place of an agent's name. */
export const JOBS = { finish: ':finish', preview: ':preview' };

export function afterCheckpoint(store: Store, turn: Turn, bundleDirectory: string): void {
  const { data } = store;
  const side = turn.state === 'running' ? 'before' : 'after';
  // A picture taken late would show the agent's work as the state before it.
  const onTime = side === 'before' ? !turn.startedLate : !turn.closedLate;
  if (onTime && readSettings(data, store).settings.previewUrl) {
    startInBackground(data, bundleDirectory, ['hook', JOBS.preview, store.id, String(turn.id), side]);
  }
  if (side === 'after' && isUpkeepDue(data)) startInBackground(data, bundleDirectory, ['prune', '--if-due']);
}

export function startInBackground(data: DataDirectory, bundleDirectory: string, args: string[]): void {
  spawn(process.execPath, [path.join(bundleDirectory, 'cli.js'), ...args], {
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
