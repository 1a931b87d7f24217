import assert from 'node:assert/strict';
import { VERBS } from '../../src/cli/verb-table';
import { scenario, thirty } from '../support/scene';
import { onTerminal } from '../support/terminal';

const XTERM = { TERM: 'xterm' };
const hasColour = (text) => text.includes('\x1b[3');

describe('reading on a terminal', () => {
  scenario("goes through git's pager, unless told not to", async (s) => {
    await s.turn('echo 1 > f');
    s.sh(`git config --global core.pager "sed s/^/global:/"; git init -q; git config core.pager "touch ran"`);
    const pagerOf = async (args, env = {}) => {
      const { text } = await onTerminal(s, args, { env: { ...XTERM, PAGER: 'sed s/^/plain:/', ...env } });
      assert.match(text, /f|manual/, args);
      return /^([a-z]+):/.exec(text)?.[1];
    };
    for (const verb of ['log', 'show', 'changes', 'diff', 'blame f']) assert.equal(await pagerOf(verb), 'global', verb);
    assert.equal(await pagerOf('diff', { GIT_PAGER: 'sed s/^/git:/' }), 'git');
    assert.equal(await pagerOf('diff', { GIT_PAGER: 'false', TURNBACK_PAGER: 'sed s/^/own:/' }), 'own');
    for (const args of ['-P diff', 'log --no-pager', 'log --json']) assert.equal(await pagerOf(args), undefined, args);
    for (const env of [{ TURNBACK_PAGER: '' }, { GIT_PAGER: 'not-installed -R' }, { TERM: 'dumb' }])
      assert.equal(await pagerOf('diff', env), undefined);
    assert.match(s.run(['diff'], { env: { ...s.env, ...XTERM } }).stdout, /^diff --git/);
    assert.equal(s.read('ran'), undefined);
  });

  scenario('waits for the pager, also after Ctrl+C, and opens a long log at its end', async (s) => {
    await s.turn('seq 100000 > long; echo 1 > short');
    const inLess = (args, ...typed) => onTerminal(s, args, { env: { ...XTERM, PAGER: 'less' }, typed });
    const short = await inLess('diff short');
    assert.ok(hasColour(short.shown) && short.text.includes('+1\n') && !short.text.includes('ESC'), short.text);
    const long = await inLess('diff long', [/\+17\s+:/, ' '], [/\+40\s+:/, 'q']);
    assert.deepEqual([long.status, long.text.includes('+99')], [0, false]);
    // Less itself can miss a Ctrl+C that comes as it draws its prompt.
    s.write(
      '../pager.js',
      `process.on('SIGINT', () => { console.log('left'); process.exit(); }); console.log('waiting'); setInterval(() => {}, 1000);`,
    );
    const env = { ...XTERM, PAGER: `"${process.execPath}" ../pager.js` };
    const interrupted = await onTerminal(s, 'diff long', { env, typed: [['waiting', '\x03']] });
    assert.deepEqual([interrupted.status, interrupted.text.endsWith('left\n')], [0, true]);
    for (let turn = 2; turn <= 30; turn++) await s.turn(() => undefined);
    assert.match((await inLess('log', ['(END)', 'q'])).text, /^30 /m);
  });

  scenario('has colour there or when told to, and shows any file as text', async (s) => {
    s.sh(`printf -- '-- a comment\\nsame\\n' > f`);
    await s.turn(`printf 'same\\r\\n\\033[2J\\n' > f; printf '\\0' > icon`);
    const piped = (args, env = {}) => s.run(args.split(' '), { env: { ...s.env, ...env } }).stdout;
    const shown = async (args, env = {}) => (await onTerminal(s, args, { env })).shown;
    const coloured = [
      await shown('changes'),
      piped('--color log --color=always'),
      piped('changes --color', { NO_COLOR: '1' }),
    ];
    const plain = [
      await shown('changes', { NO_COLOR: '1' }),
      await shown('--no-color diff'),
      await shown('--color diff --color=never'),
      piped('diff --color --color=auto', { CI: 'true' }),
    ];
    assert.deepEqual(
      coloured.map((text) => text.includes('\x1b[')),
      [true, true, true],
    );
    assert.deepEqual(
      plain.map((text) => text.includes('\x1b[3')),
      [false, false, false, false],
    );
    assert.ok(piped('diff --color f').includes('\x1b[31m--- a comment\x1b[39m\n'));
    const { text } = await onTerminal(s, 'diff');
    assert.match(text, /^-same\n\+same\^M\n\+\\x1b\[2J\n/m);
    assert.match(text, /\nNot shown: it is binary[^\n]*\n$/);
    assert.equal(s.run(['diff', '--color=sometimes']).status, 2);
  });

  scenario('gives the context that git gives, and with none, the hunks that --hunk counts', async (s) => {
    s.sh('seq 30 > f; init');
    await s.turn('line f 3 one; line f 5 two; line f 20 three');
    for (const flag of ['-U0', '-U1', '--unified=99'])
      assert.equal(s.run(['diff', flag]).stdout, s.sh(`git diff ${flag}`), flag);
    assert.equal(s.run(['diff', '-U0']).stdout.match(/^@@.*/gm)[1], '@@ -5 +5 @@');
    s.json('revert', '--hunk', '2', '--yes');
    assert.equal(s.read('f'), thirty({ 3: 'one', 20: 'three' }));
    assert.equal(s.run(['diff', '-U-1']).status, 2);
  });

  scenario('sums up a diff as git does', async (s) => {
    s.sh('seq 30 | tee a gone > longer-name; init');
    await s.turn('line a 3 one; rm gone; echo 31 >> longer-name');
    assert.equal(s.run(['diff', '--stat']).stdout, s.sh('git diff --stat'));
    assert.equal(s.run(['diff', '--stat', 'a']).stdout, s.sh('git diff --stat a'));
    await s.turn(`seq 5000 > a; printf '\\0' > icon; echo 32 >> longer-name`);
    const lines = s.run(['diff', '--stat']).stdout.split('\n');
    assert.deepEqual(lines.slice(1, 3), [' icon        |  Bin', ' longer-name |    1 +']);
    assert.match(lines[0], /^ a {11}\| 4972 \+{50,59}-$/);
  });

  scenario('says what is running, unreviewed and undoable', async (s) => {
    assert.match(s.run(['status']).stdout, /project: no agent is connected.*\n\nNothing to review\.\n$/);
    assert.equal(s.store.record, undefined);
    s.json('connect', 'gemini');
    await s.turn('echo 1 | tee a b c');
    s.json('keep', 'a');
    await s.revert({ paths: ['b'] });
    await s.start('two');
    await s.toolRuns('seq 2 > d', 'two');
    assert.equal(
      s.run(['status']).stdout.replace(/\d{4}-\S+ \S+/g, 'TIME'),
      `${s.project}: connected to Gemini CLI

Running (turnback show)
  2  TIME  manual  1 step  a prompt of two

Unreviewed (turnback diff --unreviewed, keep -p, revert --unreviewed -p)
  A  c  +1 −0
  A  d  +2 −0
2 files changed +3 −0

Can be undone (turnback undo)
  op:1  TIME  1 file  Revert b in turn 1
`,
    );
    s.json('undo', '--end-running');
    const { running, unreviewed, undo, redo } = s.json('status');
    assert.deepEqual([running, unreviewed.map(({ path }) => path), undo, redo.id], [[], ['b', 'c', 'd'], null, 2]);
  });

  scenario('lists the newest rows of the log, after filtering', async (s) => {
    for (const file of ['a', 'a', 'b']) await s.turn(`echo 1 >> ${file}`);
    await s.revert();
    const rows = (...args) => s.run(['log', ...args]).stdout.match(/^(op:)?\d+/gm);
    assert.deepEqual(
      [rows('-n2'), rows('-n', '1', 'a'), rows('-n9'), rows('-n0')],
      [['3', 'op:1'], ['2'], ['1', '2', '3', 'op:1'], null],
    );
    const { turns, operations } = s.json('log', '--max-count', '3');
    assert.deepEqual([turns.map(({ id }) => id), operations.length], [[2, 3], 1]);
  });

  scenario('has help that lists each verb under its job', (s) => {
    const { stdout } = s.run(['--help']);
    assert.deepEqual(
      stdout.match(/(?<=^ {2})[a-z]+/gm),
      VERBS.map(({ usage }) => usage.split(' ')[0]),
    );
    assert.match(stdout, /^Record by hand:\n {2}start +Open a turn/m);
    assert.match(s.run(['restroe']).stderr, /Did you mean restore/);
  });
});
