import assert from 'node:assert/strict';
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
