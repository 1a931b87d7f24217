import assert from 'node:assert/strict';
import fs from 'node:fs';
import { withTrial } from './trial';

const COMMIT = 'git add -A && git -c user.name=t -c user.email=t@example.com commit -qm attempt';

describe('the real claude in a worktree', () => {
  it(
    'has an attempt taken over after its worktree is gone',
    withTrial('claude', async (trial) => {
      const { driver } = trial;
      const worktree = trial.file('.claude/worktrees/attempt');
      await trial.connect();
      trial.model.script('ALPHA', [
        driver.write(`${worktree}/alpha.txt`, 'hello\n'),
        driver.shell(COMMIT),
        driver.shell('echo alpha >> log.txt'),
      ]);
      await trial.run('claude', ['--worktree', 'attempt', ...driver.args('ALPHA')]);
      assert.equal(fs.readFileSync(`${worktree}/log.txt`, 'utf8'), 'start\nalpha\n');
      await trial.run('git', ['worktree', 'remove', '--force', '--force', worktree]);
      await trial.run('git', ['branch', '-D', 'worktree-attempt']);

      const { turns, folders } = await trial.turnback('log', '--all');
      assert.deepEqual(
        turns.map(({ folder, prompt, files }) => [folder, prompt, files]),
        [[worktree, 'ALPHA', 2]],
      );
      assert.deepEqual([folders[1].name, folders[1].removed], ['worktree-attempt', true]);
      fs.writeFileSync(trial.file('log.txt'), 'mine\nstart\n');
      await trial.turnback('apply', '--from', 'worktree-attempt', '--yes');
      assert.deepEqual([trial.read('alpha.txt'), trial.read('log.txt')], ['hello\n', 'mine\nstart\nalpha\n']);
    }),
  );

  it(
    'is followed as it enters one, works by shell, and removes it',
    withTrial('claude', async (trial) => {
      const { driver } = trial;
      await trial.connect();
      trial.model.script('ALPHA', [
        { tool: 'EnterWorktree', input: { name: 'visit' } },
        driver.shell('echo there >> log.txt'),
        { tool: 'ExitWorktree', input: { action: 'remove', discard_changes: true } },
        driver.shell('echo back > back.txt'),
      ]);
      await trial.run('claude', [...driver.args('ALPHA'), '--allowedTools', 'EnterWorktree,ExitWorktree']);
      const worktree = trial.file('.claude/worktrees/visit');
      assert.deepEqual([fs.existsSync(worktree), trial.read('log.txt')], [false, 'start\n']);

      const { turns } = await trial.turnback('log', '--all');
      assert.deepEqual(
        turns.map(({ folder, state, files }) => [folder, state, files]),
        [
          [trial.project, 'finished', 1],
          [worktree, 'finished', 1],
        ],
      );
      await trial.turnback('apply', '--from', worktree, '--yes');
      assert.equal(trial.read('log.txt'), 'start\nthere\n');
    }),
  );
});
