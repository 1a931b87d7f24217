// The entry of dist/worker.js. When its window closes, it finishes the jobs that it has begun, and ends.
import { JOBS, type JobName } from './jobs';
import { packError, unpackArguments, type Reply, type Request } from './messages';

// The window starts this process with it. Passed on, it would break any Electron program that a job runs.
delete process.env.ELECTRON_RUN_AS_NODE;

const running = new Map<number, AbortController>();

process.on('message', (request: Request) => {
  if (request.kind === 'run') void run(request.id, request.job as JobName, request.args);
  else running.get(request.id)?.abort();
});

async function run(id: number, name: JobName, packed: unknown[]): Promise<void> {
  const controller = new AbortController();
  running.set(id, controller);
  let reportedPercent = -1;
  const onProgress = (done: number, total: number): void => {
    const percent = Math.floor((100 * done) / total);
    if (percent !== reportedPercent) reply({ id, kind: 'progress', done, total });
    reportedPercent = percent;
  };
  try {
    const job: (...args: never[]) => unknown = JOBS[name];
    const args = unpackArguments(packed, { signal: controller.signal, onProgress }) as never[];
    reply({ id, kind: 'result', value: await job(...args) });
  } catch (error) {
    reply({ id, kind: 'error', error: packError(error) });
  } finally {
    running.delete(id);
  }
}

function reply(message: Reply): void {
  // Without a callback, a window that has closed would end this process in the middle of a job.
  process.send?.(message, () => undefined);
}
