import { once } from 'node:events';
import type * as Fs from 'node:fs';
import type * as Threads from 'node:worker_threads';
import { stampOf, type Stamp } from '../git/stamp';

const FIELDS = ['ctimeNs', 'mtimeNs', 'dev', 'ino', 'mode', 'uid', 'gid', 'size'] as const;

interface Job {
  root: string;
  /** One string is much cheaper to hand over than many. */
  paths: string;
  fields: typeof FIELDS;
}

/** Looks at many files while this thread does other work. Gives each one's stamp by its position, if it has one. */
export async function stampsOnThread(root: string, paths: string[]): Promise<(i: number) => Stamp | undefined> {
  const { Worker } = await import('node:worker_threads');
  const workerData: Job = { root, paths: paths.join('\0'), fields: FIELDS };
  const worker = new Worker(`(${lookAtAll.toString()})(require)`, { eval: true, execArgv: [], workerData });
  const [values] = (await once(worker, 'message')) as [BigInt64Array];
  return (i) => {
    const field = (n: number): bigint => values[i * FIELDS.length + n] ?? 0n;
    const [ctimeNs, mtimeNs, dev, ino] = [field(0), field(1), field(2), field(3)];
    const [mode, uid, gid, size] = [field(4), field(5), field(6), field(7)];
    return mode === 0n ? undefined : stampOf({ ctimeNs, mtimeNs, dev, ino, mode, uid, gid, size });
  };
}

/** Its text is the thread's whole program, so it can use nothing from outside itself. */
function lookAtAll(load: (name: string) => unknown): void {
  const fs = load('node:fs') as typeof Fs;
  const threads = load('node:worker_threads') as typeof Threads;
  const job = threads.workerData as Job;
  const paths = job.paths.split('\0');
  const values = new BigInt64Array(paths.length * job.fields.length);
  paths.forEach((path, i) => {
    try {
      const stats = fs.lstatSync(`${job.root}/${path}`, { bigint: true });
      job.fields.forEach((field, n) => (values[i * job.fields.length + n] = stats[field]));
    } catch {
      // It has no stamp.
    }
  });
  threads.parentPort?.postMessage(values, [values.buffer]);
}
