import assert from 'node:assert/strict';
import { endSilentTurns } from '../../src/app';
import { scenario, type Scene } from '../support/scene';
import { hook, outline } from './chat';

function local(scene: Scene) {
  return (name: string, fields = {}) =>
    hook(scene, ['vscode', name], {
      timestamp: new Date().toISOString(),
      session_id: 's',
      cwd: scene.project,
      ...fields,
    });
}

function cursor(scene: Scene) {
  const send = (name: string, fields = {}) =>
    hook(scene, ['cursor', name], {
      conversation_id: 'root',
      generation_id: 'g',
      workspace_roots: [scene.project],
      ...fields,
    });
  const write = (chat: string, file: string) => {
    const call = { conversation_id: chat, generation_id: chat, tool_name: 'Write', tool_input: { file_path: file } };
    send('preToolUse', call);
    scene.write(file, chat);
    send('postToolUse', call);
  };
  return { send, write };
}

describe('subagents whose events do not say whose they are', () => {
  scenario("of VS Code's Local agent take one prompt each, also when they start together", (scene) => {
    const send = local(scene);
    send('UserPromptSubmit', { prompt: 'mine' });
    for (const agent_id of ['a', 'b']) send('SubagentStart', { agent_id });
    for (const prompt of ['for a', 'for b']) send('UserPromptSubmit', { prompt });
    scene.write('file', '');
    send('UserPromptSubmit', { prompt: 'mine, after a cancel' });
    assert.deepEqual(outline(scene), ['interrupted 1', 'running 0']);
  });

  scenario("of Cursor make steps of their chat's turn, and leave none running, also after its stop", (scene) => {
    const { send, write } = cursor(scene);
    send('beforeSubmitPrompt', { prompt: 'mine' });
    send('preToolUse', { tool_name: 'Task' });
    write('one', 'a');
    write('two', 'b');
    assert.match(outline(scene).join(), /^running \d$/);
    send('stop', { status: 'completed' });
    write('two', 'c');
    assert.deepEqual(outline(scene), ['finished 3']);
    assert.deepEqual(
      scene.json('show', '1').steps.map(({ summary }) => summary),
      ['a', 'b', 'c'],
    );

    send('beforeSubmitPrompt', { conversation_id: 'other', generation_id: 'other', prompt: 'a chat of its own' });
    write('other', 'd');
    send('stop', { conversation_id: 'other', generation_id: 'other' });
    assert.deepEqual(outline(scene), ['finished 3', 'finished 1']);
  });
});

describe("a turn of VS Code's chat that gets no Stop", () => {
  const write = { tool_name: 'create_file', tool_input: { filePath: 'a' } };
  const shell = { tool_name: 'run_in_terminal', tool_input: { command: 'make' } };
  const after = async (scene: Scene, minutes: number) => {
    await scene.use(endSilentTurns, { now: Date.now() + minutes * 60_000 });
    return outline(scene)[0].split(' ')[0];
  };

  scenario('ends after five silent minutes, with the edit that was saved after its last event', async (scene) => {
    const send = local(scene);
    send('UserPromptSubmit', { prompt: 'p' });
    send('PreToolUse', write);
    assert.equal(await after(scene, 6), 'running');
    send('PostToolUse', write);
    scene.write('a', 'text');
    assert.deepEqual([await after(scene, 4), await after(scene, 6)], ['running', 'interrupted']);
    assert.deepEqual(
      scene.json('show', '1').steps.map(({ tool }) => tool),
      ['create_file'],
    );
  });

  scenario('gets an hour while a command may be running', async (scene) => {
    const send = local(scene);
    send('UserPromptSubmit', { prompt: 'p' });
    send('PreToolUse', shell);
    assert.deepEqual([await after(scene, 59), await after(scene, 61)], ['running', 'interrupted']);
  });
});
