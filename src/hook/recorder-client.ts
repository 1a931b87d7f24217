// What the launcher's hook.js does about the recorder: asks it where the shell could not, and keeps one running.
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  endRecorder,
  isRecorderWanted,
  makeOffer,
  RECORDER_FILES,
  RECORDER_WAIT_MS,
  runningRecorders,
  socketOf,
  startRecorder,
  type DataDirectory,
  type Recorder,
} from '../app';
import { statOf } from '../system/files';
import { seesSameFiles } from '../system/processes';
import type { HookRequest } from './request';

/** `lines` is missing if the recorder leaves the event to the hook. */
export interface SocketReply {
  lines?: string[];
}

/** A recorder that has been silent for this long is not just busy. */
const HUNG_MS = 2000;
const START_MS = 2000;

/** Undefined if there is none to ask. It gives the lines to print, or none if the hook has to see to the event. */
export function askRecorder(data: DataDirectory, request: HookRequest): Promise<string[] | undefined> | undefined {
  const recorder = runningRecorders(data).find(
    (found) => silenceOf(found) === undefined && seesSameFiles(found.process),
  );
  const address = recorder && socketOf(recorder);
  if (address === undefined || !makeOffer(data, request.id)) return undefined;
  return new Promise((resolve) => {
    let text = '';
    const socket = net.connect(address).setEncoding('utf8');
    const timer = setTimeout(() => {
      markSilent(data);
      socket.destroy();
    }, RECORDER_WAIT_MS);
    socket.write(`${JSON.stringify(request)}\n`);
    socket
      .on('data', (chunk: string) => {
        text += chunk;
        if (text.endsWith('\n')) resolve((JSON.parse(text) as SocketReply).lines);
      })
      .on('error', () => undefined)
      .on('close', () => {
        clearTimeout(timer);
        resolve(undefined);
      });
  });
}

/** Spares the next hooks the wait. A recorder that is well removes the mark at once. */
export function markSilent(data: DataDirectory): void {
  try {
    for (const { directory } of runningRecorders(data))
      fs.writeFileSync(path.join(directory, RECORDER_FILES.silent), '', { flag: 'wx' });
  } catch {
    // It is marked already, or has just ended.
  }
}

/** Waits for a new one to set itself up, so that nothing writes in the data directory once the hook has returned. */
export async function keepRecorderRunning(data: DataDirectory): Promise<void> {
  try {
    if (runningRecorders(data).some((recorder) => (silenceOf(recorder) ?? 0) > HUNG_MS)) endRecorder(data);
    if (runningRecorders(data).length === 0 && isRecorderWanted(data))
      await Promise.race([startRecorder(data), sleep(START_MS)]);
  } catch {
    // The next hook tries again.
  }
}

function silenceOf({ directory }: Recorder): number | undefined {
  const stats = statOf(path.join(directory, RECORDER_FILES.silent));
  return stats && Math.abs(Date.now() - Number(stats.mtimeMs));
}
