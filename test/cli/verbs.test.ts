import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { readRecent } from '../../src/checkpoints';
import { VERBS } from '../../src/cli/verb-table';
import { withLock } from '../../src/system/lock';
import { eventually } from '../support/eventually';
import { scenario } from '../support/scene';
import { onTerminal } from '../support/terminal';

const CTRL_D = '\x04';

describe('the command line', () => {
  scenario('gives every verb help with an example', (s) => {
    for (const name of VERBS.map((verb) => verb.usage.split(' ')[0])) {
      assert.match(s.run(['help', name]).stdout, new RegExp(`Examples?:\\n {2}turnback ${name}`));
    }
  });

  scenario('answers a wrong call with one line and exit code 2', async (s) => {
    await s.turn('echo 1 > f');
    const wrong = [
      'restroe',
      'restore',
      'restore x',
      'restore 1 2',
      'changes --turn 1 --uncommitted',
      'revert --hunk 0',
      'undo --overwrite --skip-conflicts',
      'run',
      'forget',
      'config nonsense',
      'config maxNewMB lots',
    ];
    for (const line of wrong) {
      const { status, stderr, stdout } = s.run(line.split(' '));
      assert.deepEqual([status, stdout], [2, ''], line);
      assert.match(stderr, /^turnback: [^\n]+\n$/);
    }
    assert.equal(JSON.parse(s.run(['restore', '--json']).stdout).error.code, 'usage');
  });

  scenario('refuses with exit code 3 and a code', async (s) => {
    await s.turn('echo 1 > f');
    const refusals = {
      'restore 9 -y': 'not-found',
      'changes --turn op:1': 'not-found',
      'changes --chat nobody': 'not-found',
      'revert -y ../elsewhere': 'not-found',
      'log -C missing': 'not-found',
      end: 'not-found',
      undo: 'not-found',
      'restore 1': 'needs-confirmation',
      'forget --turn 1': 'needs-confirmation',
    };
    for (const [line, code] of Object.entries(refusals)) {
      const { status, stdout } = s.run(['--json', ...line.split(' ')]);
      assert.deepEqual([status, JSON.parse(stdout).error.code], [3, code], line);
    }
    assert.equal(s.read('f'), '1\n');
  });

  scenario('reads at a glance', (s) => {
    s.sh('seq 9 > edited; seq 100 140 > old; mkdir sub');
    s.json('start', '-m', 'Tidy up\nand more');
    s.sh('echo 10 >> edited; mv old sub/new; printf "\\0" > icon');
    s.json('end');
    assert.equal(
      s.run(['changes']).stdout,
      '  M  edited         +1 −0\n  A  icon           binary\n  R  old → sub/new  +0 −0\n3 files changed +1 −0\n',
    );
    const reverted = s.run(['-C', 'sub', 'revert', '--yes', '../edited']).stdout;
    assert.equal(
      reverted,
      '  rewrite  edited\nRevert edited in turn 1: changed 1 file. To take that back: turnback undo\n',
    );
    assert.match(
      s.run(['log']).stdout,
      /^1 .* manual +3 files +Tidy up \(partly reverted\)\nop:1 .* revert +1 file +Revert edited in turn 1\n/,
    );
  });

  scenario('keeps prompts and names as text', (s) => {
    const prompt = '--json \x1b[2J$(touch ran)\u202e';
    s.json('start', '--chat', '../\x07', '-m', prompt);
    s.write('\x1b]0;title\x07', '1');
    s.json('end', '--chat', '../\x07');
    assert.equal(s.json('log').turns[0].prompt, prompt);
    for (const args of [['log'], ['changes'], ['restore', '1', '--dry-run'], ['revert', '\x1b[0m']]) {
      const { stdout, stderr } = s.run(args);
      assert.match(stdout + stderr, /^[\n\P{Cc}]*\\x1b[\n\P{Cc}]*$/u);
    }
  });

  scenario('takes a listed path as it is written, also under a folder that is now a link', async (s) => {
    s.sh('mkdir d ../other; echo 0 > d/f');
    await s.turn('rm -r d; ln -s ../other d');
    assert.match(s.run(['diff', 'd/f']).stdout, /^deleted file/m);
  });

  scenario('asks on a terminal', async (s) => {
    await s.turn('echo 1 > f');
    const answer = (keys) => onTerminal(s, 'restore 1', { typed: [['changing 1 file? [y/N]', keys]] });
    for (const keys of ['n\n', CTRL_D]) assert.deepEqual([(await answer(keys)).status, s.read('f')], [3, '1\n']);
    await answer(`y\n${CTRL_D}`);
    assert.equal(s.read('f'), undefined);
  });

  scenario('prints a patch that git applies, whatever is in it', async (s) => {
    s.sh(
      `seq 30 | tee f old; printf '\\0\\1' > bin; printf 'caf\\xe9\\r\\n' > latin; echo 0 | tee run 'sp ace' swap; seq 100000 > large`,
    );
    await s.turn(
      `line f 3 x; mv old new; printf '\\0\\2' > bin; printf '\\xe8' >> latin; chmod +x run; echo 1 > 'sp ace'; ln -sf f swap; : > empty; sort -ro large large`,
    );
    const after = s.files();
    s.write('../patch', s.run(['diff'], { encoding: 'buffer' }).stdout);
    await s.restore();
    s.sh('git apply ../patch');
    assert.deepEqual(s.files(), after);
    assert.deepEqual(s.run(['diff', 'f']).stdout.match(/^diff .*/gm), ['diff --git a/f b/f']);
  });

  scenario('sets, shows and unsets settings, and reports on the stores', async (s) => {
    await s.turn('echo 1 > f');
    s.json('config', 'maxFileMiB', '7');
    assert.equal(s.json('config', 'maxFileMiB', '9', '--folder').settings.maxFileMiB, 9);
    assert.equal(s.json('config', 'maxFileMiB', '--unset', '--folder').settings.maxFileMiB, 7);
    const { git, stores } = s.json('doctor');
    assert.deepEqual(
      [s.sh('git --version').includes(git), stores.length, stores[0].turns, stores[0].ownBytes > 0],
      [true, 1, 1, true],
    );
  });
});

describe('run', () => {
  scenario('passes on input, output, arguments and the exit code', (s) => {
    const run = s.run(['run', 'sh', '-c', 'cat > f; echo "$0"; exit 7', '--json'], { input: 'typed' });
    assert.deepEqual([run.status, run.stdout, s.read('f'), s.json('log').turns[0].files], [7, '--json\n', 'typed', 1]);
    assert.equal(s.run(['run', '--', 'no-such-command']).status, 127);
  });

  scenario('ends the turn of a command that cannot be started', (s) => {
    s.write('z', 'a file');
    assert.deepEqual([s.run(['run', './z/x']).status, s.json('log').turns[0].state], [126, 'finished']);
  });

  scenario('gives two that start at once a turn each, and a lone one the manual chat', async (s) => {
    s.run(['run', 'true']);
    const runs = await withLock(s.store.file('lock'), 0, async () => {
      const started = ['a', 'b'].map((name) => s.spawn(['run', 'sh', '-c', `echo > ${name}; cat`], { stdio: 'pipe' }));
      // Time for both to choose a chat, if nothing keeps them from it.
      await sleep(1000);
      return started;
    });
    await eventually(() => s.read('a') && s.read('b'));
    for (const { child } of runs) child.stdin.end();
    await Promise.all(runs.map(({ exited }) => exited));
    assert.deepEqual(
      s.json('log').turns.map(({ chat, state }) => `${chat.replace(/\d+/, 'PID')} ${state}`),
      ['manual finished', 'manual finished', 'run-PID finished'],
    );
  });

  scenario('leaves open a later turn of its chat', async (s) => {
    const { child, exited } = s.spawn(['run', 'sh', '-c', 'echo > a; cat'], { stdio: 'pipe' });
    await eventually(() => s.read('a'));
    const later = await s.start('manual');
    child.stdin.end();
    assert.deepEqual([await exited, readRecent(s.store).running.map(({ id }) => id)], [0, [later.id]]);
  });

  scenario('can be ended during its closing checkpoint', async (s) => {
    const { child, exited } = s.spawn(['run', 'sh', '-c', 'echo > a; exec cat'], { stdio: 'pipe' });
    await eventually(() => s.read('a'));
    // The first signal ends the command, and the checkpoint then waits for this lock.
    await withLock(s.store.file('lock'), 0, () => eventually(() => !child.kill('SIGTERM')));
    assert.equal(await exited, 'SIGTERM');
  });

  scenario("keeps the editor's way of starting it from the command", (s) => {
    const env = { ...s.env, ELECTRON_RUN_AS_NODE: '1', OTHER: 'kept' };
    assert.equal(s.run(['run', 'sh', '-c', 'echo "$ELECTRON_RUN_AS_NODE$OTHER"'], { env }).stdout, 'kept\n');
  });

  scenario('passes on a signal, and still records the end', async (s) => {
    const { child, exited } = s.spawn(['run', '--', 'sh', '-c', 'echo 1 > f; exec sleep 60']);
    await eventually(() => s.read('f'));
    child.kill('SIGTERM');
    assert.equal(await exited, 143);
    assert.deepEqual(
      s.json('log').turns.map((turn) => [turn.state, turn.files]),
      [['interrupted', 1]],
    );
  });

  scenario('passes on a signal that arrives as the command starts', (s) => {
    s.write(
      '../signal-at-start.cjs',
      `const children = require('node:child_process');
      const { spawn } = children;
      children.spawn = (program, ...rest) => {
        const child = spawn(program, ...rest);
        if (program.endsWith('/sleep')) process.kill(process.pid, 'SIGTERM');
        return child;
      };`,
    );
    const env = { ...s.env, NODE_OPTIONS: `--require ${s.path('../signal-at-start.cjs')}` };
    assert.equal(s.run(['run', 'sleep', '60'], { env, stdio: 'ignore' }).status, 143);
    assert.equal(s.json('log').turns[0].state, 'interrupted');
  });
});
