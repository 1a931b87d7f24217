import assert from 'node:assert/strict';
import fs from 'node:fs';
import { forkChat, nextQuestion, performAction, readBranches } from '../../src/app';
import { readHistory } from '../../src/checkpoints';
import { identifyProcess, isAlive } from '../../src/system/processes';
import { eventually } from '../support/eventually';
import { scenario, type Scene } from '../support/scene';
import { ClaudeChat, hook, onlyPrograms } from './chat';

/** Two turns, and a `claude` that only notes how it was called. The real ones run under `npm run test:agents`. */
function twoTurns(scene: Scene): ClaudeChat {
  onlyPrograms(scene, { claude: `echo "$@" > '${scene.root}/called'` });
  const rows = [1, 2].map((turn) =>
    JSON.stringify({ type: 'user', promptId: `p${turn}`, parentUuid: `end-of-${turn - 1}` }),
  );
  scene.write('../transcript.jsonl', rows.join('\n'));
  const chat = new ClaudeChat(scene);
  for (const name of ['a', 'b']) {
    chat.prompt(`write ${name}`, { transcript_path: scene.path('../transcript.jsonl') });
    scene.write(name, 'text');
    chat.stop();
  }
  return chat;
}

const rewind = async (scene, turn) => (await scene.use(performAction, { action: { kind: 'rewind', turn } })).branch;
const redo = async (scene) => (await scene.use(performAction, { action: { kind: 'redo-rewind' } })).branch;

describe('a branch of a conversation', () => {
  scenario('as a fork leaves the files, and has a title, the earlier turns and a word for its model', async (scene) => {
    twoTurns(scene);
    const { chat, launch } = (await scene.use(forkChat, { turn: 2 })).branch;
    assert.match(scene.read('../called'), /--resume-session-at=end-of-1 /);
    assert.deepEqual([launch.args, scene.read('b')], [[`--resume=${chat}`], 'text']);
    const [{ title, carried, rewound }] = readBranches(scene.store);
    assert.deepEqual([title, carried.map(({ id }) => id), rewound], ['Fork of write a', [1], []]);
    const fork = new ClaudeChat(scene, chat);
    assert.match(fork.prompt().hookSpecificOutput.additionalContext, /files did not go back/);
    fork.stop();
    assert.equal(fork.prompt(), undefined);
  });

  scenario('as a rewind can be redone, until a new prompt', async (scene) => {
    twoTurns(scene);
    const marks = () => readBranches(scene.store).map(({ rewound, canRedo }) => [rewound, canRedo]);
    await rewind(scene, 1);
    assert.deepEqual([scene.files(), marks()], [{}, [[[1, 2], true]]]);
    assert.deepEqual((await redo(scene)).launch.args, ['--resume=chat']);
    assert.deepEqual([scene.read('b'), marks()], ['text', [[[], false]]]);

    const branch = new ClaudeChat(scene, (await rewind(scene, 2)).chat);
    assert.equal(branch.prompt(), undefined);
    branch.stop();
    assert.deepEqual(marks()[1], [[2], false]);
    await scene.refuses('not-found', () => redo(scene));
  });

  scenario("as a rewind has a restore's choices, and tells the model of edits that it kept", (scene) => {
    twoTurns(scene);
    scene.write('mine', 'by hand');
    const { chat } = scene.json('rewind', '2', '--keep-mine', '--yes');
    assert.deepEqual(Object.keys(scene.files()), ['a', 'mine']);
    assert.match(new ClaudeChat(scene, chat).prompt().hookSpecificOutput.additionalContext, /- "b"/);
  });

  scenario('as a resend refuses a file that changed after the plan was agreed', async (scene) => {
    twoTurns(scene);
    const action = { kind: 'rewind', turn: 2, prompt: 'again' };
    const { plan } = await scene.use(nextQuestion, { action });
    scene.write('b', 'typed while the dialog was open');
    await scene.refuses('changed-since', () => scene.use(performAction, { action, consent: { plan } }));
  });

  scenario('changes no file when the fork fails', async (scene) => {
    twoTurns(scene);
    onlyPrograms(scene, { claude: 'echo "no such session" >&2; exit 1' });
    assert.match(
      (await scene.refuses('failed', () => rewind(scene, 2))).message,
      /no file was changed.*no such session/,
    );
    await scene.refuses('failed', () => scene.use(forkChat, { turn: 2, to: scene.path('../copy') }));
    assert.deepEqual([fs.existsSync(scene.path('../copy')), readBranches(scene.store)], [false, []]);
  });

  scenario('takes back only its own, unchanged files from a folder when the fork fails', async (scene) => {
    scene.sh('mkdir -p deep/er kept; echo 1 | tee deep/er/file kept/file; mkdir ../empty');
    twoTurns(scene);
    onlyPrograms(scene, { claude: 'echo mine > kept/new; echo " and mine" >> a; exit 1' });
    for (const to of ['../empty', '../new/copy']) {
      await scene.refuses('failed', () => scene.use(forkChat, { turn: 2, to: scene.path(to) }));
      assert.deepEqual(scene.files(to), { a: '644 text and mine\n', 'kept/new': '644 mine\n' });
      assert.deepEqual(fs.readdirSync(scene.path(to)).sort(), ['a', 'kept']);
    }
  });

  scenario('leaves alone a file that appears in the folder before the copy does', async (scene) => {
    twoTurns(scene);
    const to = scene.path('../copy');
    const { mkdirSync } = fs;
    fs.mkdirSync = (directory, options) => {
      const made = mkdirSync(directory, options);
      if (directory === to) fs.writeFileSync(`${to}/mine`, 'mine');
      return made;
    };
    try {
      await scene.refuses('exists', () => scene.use(forkChat, { turn: 2, to }));
    } finally {
      fs.mkdirSync = mkdirSync;
    }
    assert.deepEqual(scene.files(to), { mine: '644 mine' });
  });

  scenario('leaves no agent and no copy behind when a signal ends the fork', async (scene) => {
    twoTurns(scene);
    onlyPrograms(scene, { claude: `echo $$ > '${scene.root}/pid'; exec /bin/sleep 100` });
    const endings = [
      ['SIGINT', ['--to', '../copy'], 3],
      ['SIGHUP', ['--to', '../copy'], 3],
      ['SIGTERM', [], 'SIGTERM'],
    ];
    for (const [signal, args, exit] of endings) {
      scene.write('../pid', '');
      const { child, exited } = scene.spawn(['fork', '2', ...args]);
      await eventually(() => scene.read('../pid'));
      const agent = identifyProcess(Number(scene.read('../pid')));
      child.kill(signal);
      assert.deepEqual([await exited, fs.existsSync(scene.path('../copy'))], [exit, false]);
      await eventually(() => isAlive(agent) === false);
    }
  });

  scenario('names the flag that mends a refusal', async (scene) => {
    const chat = twoTurns(scene);
    scene.json('rewind', '2', '--yes');
    scene.write('b', 'mine');
    assert.match(scene.run(['rewind', '--redo']).stderr, /\(--skip-conflicts, --overwrite\)/);
    chat.prompt();
    for (const line of ['rewind 1', 'rewind 1 --yes', 'resend 1', 'resend 1 --yes'])
      assert.match(scene.run(line.split(' ')).stderr, /\(--end-running\)/, line);
  });

  scenario('rolls back a redo at Ctrl+C', (scene) => {
    twoTurns(scene);
    scene.json('rewind', '1', '--yes');
    scene.write(
      '../interrupt.cjs',
      `const fs = require('node:fs');
      const { renameSync } = fs;
      fs.renameSync = (from, to) => {
        renameSync(from, to);
        if (String(to).endsWith('/project/a') && !process.emit('SIGINT')) process.kill(process.pid, 'SIGINT');
      };`,
    );
    const env = { ...scene.env, NODE_OPTIONS: `--require ${scene.path('../interrupt.cjs')}` };
    assert.deepEqual([scene.run(['rewind', '--redo'], { env }).status, scene.files()], [3, {}]);
  });

  scenario('is not made while the folder is busy', async (scene) => {
    twoTurns(scene).prompt();
    await scene.refuses('busy', () => rewind(scene, 2));
    assert.equal(scene.read('../called'), undefined);
  });

  scenario('by resend asks about the files, and keeps the prompt as one argument', (scene) => {
    twoTurns(scene);
    const prompt = "-it's $(echo x) \\n \x1b[2J\nline two";
    assert.match(scene.run(['resend', '2', '-m', 'p']).stderr, /Revert files to this message\?.*--keep-files/);
    const printed = scene.run(['resend', '2', '--keep-files', '-m', '-'], { input: prompt }).stdout;
    assert.ok(!printed.includes('\x1b'));
    onlyPrograms(scene, { claude: 'printf %s "$3"' });
    assert.deepEqual([scene.sh(printed.split('\n')[1]), scene.read('b')], [prompt, 'text']);
    assert.equal(scene.json('resend', '2', '--yes').launch.args.at(-1), 'write b');
    assert.equal(scene.read('b'), undefined);
    scene.json('undo');
    assert.equal(scene.read('b'), 'text');
  });

  scenario('of an agent that cannot fork is refused, or says that only the files were rewound', (scene) => {
    hook(scene, ['gemini', 'BeforeAgent'], { session_id: 's', prompt: 'my prompt' });
    scene.write('a', 'text');
    hook(scene, ['gemini', 'AfterAgent'], { session_id: 's' });
    for (const args of [
      ['fork', '1'],
      ['resend', '1', '--keep-files'],
    ]) {
      const { status, stdout } = scene.run(args);
      assert.match(`${status} ${stdout}`, /^3 Nothing was .*\/rewind[^]*\nmy prompt\n$/);
      const { error, prompt } = JSON.parse(scene.run([...args, '--json']).stdout);
      assert.deepEqual([error.code, prompt], ['unsupported', 'my prompt']);
    }
    assert.match(
      scene.run(['rewind', '1', '--yes']).stdout,
      /Only the files were rewound.*Gemini CLI.*\/rewind[^]*\nmy prompt\n$/,
    );
    assert.deepEqual([scene.files(), readHistory(scene.store).operations.length], [{}, 1]);
  });
});
