import assert from 'node:assert/strict';
import { readHistory, readSettings, storeAt } from '../../src/checkpoints';
import { scenario, type Scene } from '../support/scene';
import { ClaudeChat, outline } from './chat';

/** One shell call, which runs where the chat stands. */
function shell(scene: Scene, chat: ClaudeChat, command: string, cwd = scene.project) {
  const call = { cwd, tool_name: 'Bash', tool_input: { command } };
  const warnings = [chat.send('PreToolUse', call)?.systemMessage];
  scene.sh(`cd '${cwd}'; ${command}`);
  warnings.push(chat.send('PostToolUse', call)?.systemMessage);
  assert.deepEqual(warnings, [undefined, undefined]);
}

function outlineOf(scene: Scene, folder: string) {
  return outline(scene, storeAt(scene.data, scene.path(folder)));
}

describe('a chat in a worktree', () => {
  scenario('is followed there in mid-turn, leaves the main checkout free, and is followed back', (scene) => {
    scene.sh('echo 0 > f; init');
    const [chat, cwd] = [new ClaudeChat(scene), scene.path('.claude/worktrees/w')];
    chat.prompt();
    shell(scene, chat, 'git worktree add -q .claude/worktrees/w');
    shell(scene, chat, 'echo 1 > f', cwd);
    chat.stop();
    chat.prompt('there', { cwd });
    shell(scene, chat, 'echo 1 | tee g > h', cwd);
    assert.match(scene.run(['log', '--all']).stdout, /^w {2}\S+\/w {2}Claude Code at work$/m);
    scene.json('apply', '--from', 'w', '--turn', '1.1', '--yes');
    assert.equal(scene.read('f'), '1\n');
    shell(scene, chat, 'rm f');
    chat.stop();
    chat.turn('back');
    assert.deepEqual(outlineOf(scene, cwd), ['finished 1', 'finished 2']);
    assert.deepEqual(outline(scene), ['finished 0', 'finished 1', 'finished 1']);
  });

  scenario("is followed where a command or a file tool leads, but not into another agent's turn", (scene) => {
    scene.sh(`echo 0 > f; init; git init -q ../unrelated
      for name in shell tool busy; do git worktree add -qb $name "../by $name"; done`);
    new ClaudeChat(scene, 'other').prompt('p', { cwd: scene.path('../by busy') });
    const chat = new ClaudeChat(scene);
    chat.prompt();
    shell(scene, chat, 'ls ../by\\ busy ../unrelated; cd "../by shell" && rm f');
    chat.write('../by tool/new/file', 'text\n');
    chat.stop();
    assert.deepEqual(
      scene.json('log', '--all').turns.map(({ folder, chat: id, files }) => [folder, id, files]),
      [
        [scene.path('../by busy'), 'other', 0],
        [scene.project, 'chat', 0],
        [scene.path('../by shell'), 'chat', 1],
        [scene.path('../by tool'), 'chat', 1],
      ],
    );
    assert.equal(storeAt(scene.data, scene.path('../unrelated')).record, undefined);
  });

  scenario('keeps its work when it removes the worktree, and goes on in the main checkout', (scene) => {
    scene.sh('echo 0 | tee f > g; init; git worktree add -q ../attempt');
    const [chat, cwd] = [new ClaudeChat(scene), scene.path('../attempt')];
    chat.prompt('try it', { cwd });
    shell(scene, chat, 'echo 1 > f', cwd);
    shell(scene, chat, 'git worktree remove --force ../attempt');
    shell(scene, chat, 'echo 1 > h');
    assert.equal(chat.stop(), undefined);
    const { folders, notes } = scene.json('log', '--all');
    assert.deepEqual(
      folders.map(({ name, kind, removed }) => [name, kind, removed]),
      [
        ['main', 'main', false],
        ['attempt', 'worktree', true],
      ],
    );
    assert.match(notes[0].message, /^The worktree .* was removed\./);
    assert.deepEqual([outlineOf(scene, cwd), outline(scene)], [['finished 1'], ['finished 1']]);
    scene.json('apply', '--from', cwd, '--chat', 'chat', '--yes');
    assert.deepEqual([scene.read('f'), scene.read('g')], ['1\n', '0\n']);
  });
});

describe('a worktree', () => {
  scenario("takes its main checkout's settings, unless it has its own", (scene) => {
    scene.sh('echo 0 > f; init; git worktree add -q ../attempt');
    const cwd = scene.path('../attempt');
    const given = { recording: 'false', maxFileMiB: '7', previewUrl: 'http://127.0.0.1:9' };
    for (const [name, value] of Object.entries(given)) scene.json('config', name, value, '--folder');
    const worktree = storeAt(scene.data, cwd);
    const { recording, maxFileMiB, previewUrl } = readSettings(scene.data, worktree).settings;
    assert.deepEqual([recording, maxFileMiB, previewUrl], [false, 7, '']);

    new ClaudeChat(scene, 'there').prompt('a secret', { cwd });
    const visitor = new ClaudeChat(scene, 'visitor');
    visitor.prompt('a secret');
    visitor.prompt('a secret', { cwd });
    assert.equal(scene.sh(`grep -rl 'a secret' '${scene.data.path}' || true`), '');
    assert.match(scene.run(['log', '-C', cwd]).stdout, /Recording is off for this folder/);

    scene.json('config', 'recording', 'true', '--folder', '-C', cwd);
    visitor.prompt('recorded', { cwd });
    assert.deepEqual([readHistory(worktree).turns.map(({ prompt }) => prompt), outline(scene)], [['recorded'], []]);
  });

  scenario('is listed from any checkout, by its branch, also after a move and with a bare repository', (scene) => {
    scene.sh(`echo 0 > f; init; git clone -q --bare . ../bare.git; cd ../bare.git
      git worktree add -q ../one; git worktree add -q --detach ../two`);
    for (const name of ['one', 'two']) scene.json('checkpoint', '-C', `../${name}`);
    scene.json('checkpoint');
    scene.sh('git -C ../bare.git worktree add -q ../unused');
    scene.json('start', '-C', '../unused');
    scene.sh('git -C ../bare.git worktree remove ../unused');
    scene.json('end', '-C', '../unused');
    scene.sh('cd ../bare.git; git worktree move ../one ../moved; git -C ../moved checkout -qb renamed');
    assert.deepEqual(
      scene.json('log', '--all', '-C', '../two').folders.map(({ name, folder, removed }) => [name, folder, removed]),
      [
        ['two', scene.path('../two'), false],
        ['renamed', scene.path('../moved'), false],
      ],
    );
  });

  scenario('has a fork beside it in the log', (scene) => {
    scene.sh('echo 0 > f');
    scene.json('start');
    scene.json('end');
    scene.run(['fork', '1', '--to', '../copy', '--no-open']);
    scene.run(['run', '-C', '../copy', '--', 'touch', scene.path('../copy/g')]);
    assert.deepEqual(
      scene.json('log', '--all').folders.map(({ kind }) => kind),
      ['main', 'fork'],
    );
    scene.json('apply', '--from', 'copy', '--yes');
    assert.equal(scene.read('g'), '');
  });
});
