// A revert as the editor asks for it: two jobs for a worker that is running already.
import assert from 'node:assert/strict';
import type { Store } from '../src/checkpoints';
import { gitStatus } from './contenders';
import { against, race, report, summarize } from './timing';
import { withWorker } from './worker';

export async function revertInWorker(store: Store, file: string, rounds: number) {
  const action = { kind: 'revert', scope: { kind: 'turn', turn: 1 }, paths: [file] };
  const [reverts, statuses] = [[], []];
  await withWorker(store, async (call) => {
    for (let round = 0; round < rounds; round++) {
      const start = performance.now();
      const { plan } = await call('nextQuestion', { action });
      const { outcome } = await call('performAction', { action, consent: { plan } });
      reverts.push(performance.now() - start);
      assert.equal(outcome.files.length, 1);
      await call('performAction', { action: { kind: 'undo' } });
      statuses.push(race(1, { status: gitStatus(store.folder) }).status.median);
    }
  });
  const times = { revert: summarize(reverts), 'git status': summarize(statuses) };
  const ratio = times.revert.median / times['git status'].median;
  report("Revert of one file in the editor's worker, kernel", times, against('in git statuses', ratio, 'at most', 1));
}
