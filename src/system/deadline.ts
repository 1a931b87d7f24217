// A deadline that holds even while this thread is stuck in synchronous code, where no timer can fire.
import fs from 'node:fs';
import type * as Inspector from 'node:inspector';
import type * as Threads from 'node:worker_threads';

/** A thread costs as much processor time as Node's own start, so this share of the time goes without one. */
const UNWATCHED_SHARE = 0.1;
/** How long each gentler way gets: first this thread's own timer, then an interrupt. */
const GRACE_MS = 300;
const EXPIRED = 'deadline-expired';

interface Watch {
  deadline: number;
  graceMs: number;
  event: string;
}

let startWatchdog: (() => void) | undefined;

/**
 * Backs up a timer. If the process still runs just after the deadline, this calls `expire` in the middle of whatever
 * code is running, so that has to end the process. If this thread is blocked in a system call, the process is killed.
 */
export function enforceDeadline(deadline: number, expire: () => never): void {
  process.once(EXPIRED, () => {
    // Node would say there that it waits for a debugger, which some agents show as the hook's error.
    process.once('exit', () => fs.closeSync(2));
    expire();
  });
  startWatchdog = () => {
    const workerData: Watch = { deadline, graceMs: GRACE_MS, event: EXPIRED };
    const { Worker } = require('node:worker_threads') as typeof Threads; // eslint-disable-line @typescript-eslint/no-require-imports
    new Worker(`(${watch.toString()})(require)`, { eval: true, execArgv: [], env: {}, workerData }).on(
      'error',
      () => undefined,
    );
  };
  setTimeout(expectLongWork, (deadline - Date.now()) * UNWATCHED_SHARE);
}

/** Starts the deadline's watchdog now, before work that may block. Does nothing in a process with no deadline. */
export function expectLongWork(): void {
  startWatchdog?.();
  startWatchdog = undefined;
}

/** Its text is the thread's whole program, so it can use nothing from outside itself. */
function watch(load: (name: string) => unknown): void {
  const { deadline, graceMs, event } = (load('node:worker_threads') as typeof Threads).workerData as Watch;
  setTimeout(
    () => {
      setTimeout(() => process.kill(process.pid, 'SIGKILL'), 10 * graceMs);
      // An in-process inspector session opens no port, and is the only way to run code on a busy thread.
      const session = new (load('node:inspector') as typeof Inspector).Session();
      session.connectToMainThread();
      session.post('Runtime.evaluate', { expression: `process.emit('${event}')` });
      session.disconnect();
    },
    deadline + graceMs - Date.now(),
  );
}
