import assert from 'node:assert/strict';
import fs from 'node:fs';
import { identifyProcess, isAlive } from '../../src/system/processes';
import { runProgram } from '../../src/system/programs';
import { eventually } from '../support/eventually';
import { scenario, type Scene } from '../support/scene';

function shell(scene: Scene, script: string): Promise<string> {
  return runProgram({ command: '/bin/sh', args: ['-c', script], cwd: scene.project }, scene.env);
}

describe("another person's program", () => {
  scenario('gives its answer while a helper holds its output open, and takes the helper with it', async (scene) => {
    const helper = Number(await shell(scene, 'trap "" TERM; sleep 100 & echo $!'));
    await eventually(() => isAlive(identifyProcess(helper)) === false);
  });

  scenario('is never taken from the project through a relative entry of PATH', async (scene) => {
    scene.sh('echo 0 > f; init; mkdir bin ../tools');
    for (const name of ['git', 'bin/git', 'sh', 'tool'])
      fs.writeFileSync(scene.path(name), `#!/bin/sh\n: > '${scene.root}/ran'`, { mode: 0o755 });
    // A wrapper that looks up its own interpreter.
    const git = scene.sh('command -v git').trim();
    fs.writeFileSync(scene.path('../tools/git'), `#!/usr/bin/env sh\nexec '${git}' "$@"`, { mode: 0o755 });
    scene.env.PATH = `.::bin:${scene.root}/tools:${scene.env.PATH}`;

    assert.equal(scene.run(['run', 'sh', '-c', 'echo 1 > f']).status, 0);
    assert.equal(scene.run(['run', 'tool']).status, 127);
    scene.json('changes', '--uncommitted');
    scene.json('restore', '1', '--yes');
    await shell(scene, 'git version');
    assert.deepEqual([scene.read('f'), scene.read('../ran')], ['0\n', undefined]);
    assert.equal(scene.run(['run', './tool']).status, 0);
    assert.equal(scene.read('../ran'), '');
  });

  scenario('leaves no listener on this process, however it ends', async (scene) => {
    const listeners = () => ['SIGINT', 'SIGTERM', 'SIGHUP', 'exit'].map((event) => process.listenerCount(event));
    const before = listeners();
    scene.write('file', '');
    await shell(scene, 'true');
    await assert.rejects(shell(scene, 'false'));
    for (const command of ['./missing', './file/below'])
      await assert.rejects(runProgram({ command, args: [], cwd: scene.project }, scene.env));
    assert.deepEqual(listeners(), before);
  });
});
