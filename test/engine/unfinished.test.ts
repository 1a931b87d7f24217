import assert from 'node:assert/strict';
import fs from 'node:fs';
import { adopt, createCheckpoint, forget, prune, readHistory, recoverIfIdle } from '../../src/checkpoints';
import { rejects, scenario } from '../support/scene';

const KILL_AFTER_ONE_FILE = `const fs = require('fs'), rename = fs.renameSync;
fs.renameSync = (from, to) => {
  rename(from, to);
  if (String(from).includes('.turnback-')) process.kill(process.pid, 'SIGKILL');
};`;
const RESTORED = { a: '644 old\n', b: '644 old\n', c: '644 old\n' };
const UNRESTORED = { a: '644 only copy\n', b: '644 agent\n', c: '644 agent\n' };

/** Leaves a restore half done, after it has replaced a file that no turn holds. */
async function halfRestore(s) {
  s.sh('echo old | tee a b c');
  await createCheckpoint(s.store);
  await s.turn('echo agent | tee a b c');
  s.write('a', 'only copy\n');
  s.write('../kill.cjs', KILL_AFTER_ONE_FILE);
  const env = { ...s.env, NODE_OPTIONS: `--require ${JSON.stringify(s.path('../kill.cjs'))}` };
  assert.equal(s.run(['restore', '1', '--yes'], { env }).signal, 'SIGKILL');
  assert.deepEqual([s.read('a'), s.read('c')], ['old\n', 'agent\n']);
  return s.store;
}

async function isFinishedAndUndone(s) {
  assert.deepEqual(s.files(), RESTORED);
  await prune(s.data);
  await s.undo();
  assert.deepEqual(s.files(), UNRESTORED);
}

describe('an unfinished operation', () => {
  for (const [name, standIn] of Object.entries({ nothing: 'true', 'another folder': 'cp -a away/project project' })) {
    scenario(`waits, with all that it saved, while ${name} is at its folder's path`, async (s) => {
      const store = await halfRestore(s);
      s.sh(`cd ..; mkdir away; mv project away; ${standIn}`);
      await recoverIfIdle(store);
      await forget(store, { turn: 2 });
      assert.notEqual(s.read('c'), 'old\n');
      fs.rmSync(s.project, { recursive: true, force: true });
      fs.renameSync(s.path('../away/project'), s.project);
      await recoverIfIdle(s.store);
      await isFinishedAndUndone(s);
    });
  }

  scenario('is not rolled back into a folder that takes the path in the middle', async (s) => {
    s.sh('echo old > a');
    await s.turn('echo agent | tee a added');
    const onProgress = () => {
      if (!s.read('added') && !s.read('../away/a')) s.sh('cd ..; mv project away; mkdir project');
    };
    await rejects(s.apply({ kind: 'restore', turn: 1 }, { onProgress }), { code: 'failed' });
    assert.deepEqual(s.files(), {});
    s.project = s.path('../away');
    await recoverIfIdle(s.store);
    assert.deepEqual(s.files(), { a: '644 agent\n', added: '644 agent\n' });
  });

  scenario('is finished in the folder that adopts it', async (s) => {
    const earlier = await halfRestore(s);
    s.sh('cd ..; cp -a project elsewhere; rm -r project');
    s.project = s.path('../elsewhere');
    await adopt(s.store, earlier);
    await isFinishedAndUndone(s);
  });

  scenario('is only logged where the adopting folder has turns of its own', async (s) => {
    const earlier = await halfRestore(s);
    s.sh('cd ..; cp -a project rebuilt; rm -r project; mv rebuilt project');
    const own = await s.turn('echo 1 > new');
    await adopt(s.store, earlier);
    assert.deepEqual(s.files(), { ...UNRESTORED, a: '644 old\n', new: '644 1\n' });
    assert.equal(readHistory(s.store).turn('last').startedAt, own.startedAt);
    await prune(s.data);
    await s.undo();
    assert.deepEqual(s.files(), { ...UNRESTORED, new: '644 1\n' });
  });

  scenario("is finished before the folder's history is forgotten", async (s) => {
    await forget(await halfRestore(s), 'folder');
    assert.deepEqual(s.files(), RESTORED);
  });
});
