import assert from 'node:assert/strict';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { DRIVERS, type RealAgent } from './drivers';
import { withTrial, type Trial } from './trial';

const NOTICE = 'The user changed files with Turnback';

async function turns(trial: Trial): Promise<unknown[][]> {
  const log: { turns: Record<string, unknown>[] } = await trial.turnback('log');
  return log.turns.map(({ agent, prompt, state, files }) => [agent, String(prompt).trim(), state, files]);
}

async function stateOf(trial: Trial): Promise<string> {
  const output = await trial.run(process.execPath, [trial.cli, 'doctor', '--json'], { mayFail: true });
  return JSON.parse(output).agents.find(({ id }: { id: string }) => id === trial.agent).state;
}

for (const agent of Object.keys(DRIVERS) as RealAgent[]) {
  describe(`the real ${agent}`, () => {
    it(
      'has two turns recorded and restored, and tells its model',
      withTrial(agent, async (trial) => {
        await trial.turnback('connect', agent);
        const waiting = { claude: 'connected', codex: 'awaiting-approval' }[agent as string] ?? 'awaiting-restart';
        assert.equal(await stateOf(trial), waiting);
        await trial.connect();
        // VS Code's hooks lie in the folder that Copilot CLI reads.
        if (agent === 'copilot' || agent === 'vscode') await trial.turnback('connect', 'copilot', 'vscode');
        if (agent === 'kilo') await trial.turnback('connect', 'opencode');

        await trial.prompt('ALPHA', trial.edits('ALPHA'));
        const { chat } = (await trial.turnback('log')).turns[0];
        await trial.prompt(
          'BRAVO',
          [...trial.edits('BRAVO'), trial.driver.write(trial.file('key.local'), 'secret\n')],
          { chat },
        );
        assert.equal(trial.read('log.txt'), 'start\nalpha\nbravo\n');
        const recorded = await turns(trial);
        assert.deepEqual(recorded, [
          [agent, 'ALPHA', 'finished', 2],
          [agent, 'BRAVO', 'finished', 3],
        ]);
        assert.equal(await stateOf(trial), 'connected');

        await trial.turnback('restore', '1', '--yes');
        const files = ['log.txt', 'alpha.txt', 'bravo.txt', 'key.local'].map((name) => trial.read(name));
        assert.deepEqual(files, ['start\n', undefined, undefined, undefined]);

        await trial.prompt('CHARLIE', [], { chat });
        assert.ok(!trial.model.requestsFor('BRAVO').some((request) => request.includes(NOTICE)));
        const [request] = trial.model.requestsFor('CHARLIE');
        assert.match(request, new RegExp(`${NOTICE}.{0,600}alpha\\.txt.{0,100}log\\.txt`));
        assert.deepEqual((await turns(trial)).slice(2), [[agent, 'CHARLIE', 'finished', 0]]);
      }),
    );

    it(
      'blocks a restore while it works, and no longer once it is killed',
      withTrial(agent, async (trial) => {
        await trial.connect();
        trial.model.script('ALPHA', [...trial.edits('ALPHA'), 'hang']);
        const child = trial.start(trial.command, trial.driver.args('ALPHA'));
        while (trial.model.requestsFor('ALPHA').length < 3 && child.exitCode === null) await sleep(100);
        await assert.rejects(trial.turnback('restore', '1', '--yes'), /"busy"/);

        process.kill(-child.pid!, 'SIGKILL');
        await once(child, 'close');
        await trial.turnback('restore', '1', '--yes');
        assert.deepEqual([trial.read('log.txt'), trial.read('alpha.txt')], ['start\n', undefined]);
        assert.deepEqual(await turns(trial), [[agent, 'ALPHA', 'interrupted', 2]]);
      }),
    );
  });
}
