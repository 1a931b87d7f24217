// A revert as the editor asks for it: two jobs for a worker that is running already.
import assert from 'node:assert/strict';
import { fork } from 'node:child_process';
import path from 'node:path';
import type { Plan, Store } from '../src/checkpoints';
import type { Reply } from '../src/worker/use-cases';
import { gitStatus } from './contenders';
import { against, race, report, summarize } from './timing';

export async function revertInWorker(store: Store, file: string, rounds: number) {
  const worker = fork(path.join(__dirname, '../dist/worker.js'), { execArgv: [], serialization: 'advanced' });
  const call = (useCase: string, input: object) =>
    new Promise<{ plan?: Plan; outcome?: Plan }>((resolve, reject) => {
      worker.removeAllListeners('message').on('message', (reply: Reply) => {
        if (reply.kind === 'result') resolve(reply.value);
        if (reply.kind === 'error') reject(new Error(reply.stack));
      });
      worker.send({ id: 1, kind: 'run', useCase, input: { store: store.address, ...input } });
    });
  const action = { kind: 'revert', scope: { kind: 'turn', turn: 1 }, paths: [file] };
  const [reverts, statuses] = [[], []];
  try {
    for (let round = 0; round < rounds; round++) {
      const start = performance.now();
      const { plan } = await call('nextQuestion', { action });
      const { outcome } = await call('performAction', { action, consent: { plan } });
      reverts.push(performance.now() - start);
      assert.equal(outcome.files.length, 1);
      await call('performAction', { action: { kind: 'undo' } });
      statuses.push(race(1, { status: gitStatus(store.folder) }).status.median);
    }
  } finally {
    worker.disconnect();
  }
  const times = { revert: summarize(reverts), 'git status': summarize(statuses) };
  const ratio = times.revert.median / times['git status'].median;
  report("Revert of one file in the editor's worker, kernel", times, against('in git statuses', ratio, 'at most', 1));
}
