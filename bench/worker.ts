import { fork } from 'node:child_process';
import path from 'node:path';
import type { Store } from '../src/checkpoints';
import type { Reply } from '../src/worker/use-cases';

/** Gives the work a way to run use cases on one store, as the editor does, in a worker that stays running. */
export async function withWorker(store: Store, work) {
  const worker = fork(path.join(__dirname, '../dist/worker.js'), { execArgv: [], serialization: 'advanced' });
  const call = (useCase: string, input: object) =>
    new Promise((resolve, reject) => {
      worker.removeAllListeners('message').on('message', (reply: Reply) => {
        if (reply.kind === 'result') resolve(reply.value);
        if (reply.kind === 'error') reject(new Error(reply.stack));
      });
      worker.send({ id: 1, kind: 'run', useCase, input: { store: store.address, ...input } });
    });
  try {
    await work(call);
  } finally {
    worker.disconnect();
  }
}
