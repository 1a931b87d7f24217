import assert from 'node:assert/strict';
import { fork } from 'node:child_process';
import { on, once } from 'node:events';
import path from 'node:path';
import { readHistory } from '../../src/checkpoints';
import { Failure } from '../../src/system/faults';
import { TurnbackError } from '../../src/wording';
import { CLI, scenario } from '../support/scene';

/** Gives the built worker one job, as a window would. */
function startJob(s, useCase, input) {
  const child = fork(path.join(path.dirname(CLI), 'worker.js'), {
    env: s.env,
    execArgv: [],
    serialization: 'advanced',
  });
  const [replies, exited] = [on(child, 'message'), once(child, 'exit')];
  child.send({ id: 1, kind: 'run', useCase, input: { store: s.store.address, ...input } });
  const close = async () => {
    child.disconnect();
    return (await exited)[0];
  };
  return { child, close, next: async () => (await replies.next()).value[0] };
}

async function finishJob(s, useCase, input = {}) {
  const { next, close } = startJob(s, useCase, input);
  const reply = await next();
  assert.equal(await close(), 0);
  if (reply.kind === 'error') throw new Failure(reply.fault);
  return reply.value;
}

describe("the editor's worker", () => {
  scenario('finishes an operation after its window has closed', async (s) => {
    s.sh('for i in {1..300}; do echo old > $i; done');
    const before = s.files();
    await s.turn('for i in {1..300}; do echo new > $i; done');
    const { next, close } = startJob(s, 'performAction', { action: { kind: 'restore', turn: 1 } });
    assert.equal((await next()).kind, 'progress');
    assert.equal(await close(), 0);
    assert.deepEqual([s.files(), readHistory(s.store).operations.length], [before, 1]);
  });

  scenario('gives a refusal with its code and paths', async (s) => {
    await s.turn('echo 1 > f');
    s.sh('echo 2 > f');
    const request = { kind: 'revert', scope: { kind: 'turn', turn: 1 } };
    const error = await s.refuses('conflict', () => finishJob(s, 'performAction', { action: request }));
    assert.deepEqual([error instanceof TurnbackError, error.isRefusal, error.paths], [true, true, ['f']]);
  });

  scenario('exports no secret that came after the warning', async (s) => {
    await s.turn('echo 1 > f');
    const agreed = await finishJob(s, 'describeExport');
    await s.turn('echo key > .env');
    await s.refuses('changed-since', () =>
      finishJob(s, 'saveExport', { agreedSecrets: agreed.secrets, file: s.path('chat.zip') }),
    );
  });
});
