import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { activeTab, openDiff, project, recordTurn, turnback } from './workspace';

describe('Turn commands', () => {
  it('record a turn for another extension, with its prompt verbatim', async () => {
    const prompt = 'Say "hi"\n$(rm) [x](command:y)';
    const id = await turnback('startTurn', {
      folder: vscode.Uri.file(project.folder),
      chat: 'theirs',
      agent: 'robot',
      prompt,
    });
    project.write({ 'called.txt': 'new\n' });
    assert.equal(await turnback('endTurn', { folder: project.folder, chat: 'theirs' }), id);
    const [turn] = JSON.parse(project.turnback('log', '--chat', 'theirs', '--json')).turns;
    assert.deepEqual([turn.id, turn.agent, turn.prompt, turn.state, turn.files], [id, 'robot', prompt, 'finished', 1]);
  });

  it('give a caller its error', async () => {
    await assert.rejects(turnback('startTurn', { prompt: 7 }), /"prompt" must be a string/);
    await assert.rejects(turnback('startTurn', { folder: 'relative' }), /absolute/);
    await assert.rejects(turnback('startTurn', { folder: process.env.HOME }), /home folder/);
  });

  it('end nothing in a chat that has no running turn', async () => {
    assert.equal(await turnback('endTurn', { chat: 'idle' }), undefined);
  });
});

describe('The multi-file diff', () => {
  it('has a title for each chat, since that is all that tells its tabs apart', async () => {
    const titles: (string | undefined)[] = [];
    for (const chat of ['left', 'right']) {
      await turnback('startTurn', { chat });
      project.write({ [`${chat}.txt`]: 'x' });
      await turnback('endTurn', { chat });
      await turnback('showThisTurn');
      await turnback('showThisChat');
      await turnback('openAllChanges');
      await vscode.commands.executeCommand('workbench.action.keepEditor');
      titles.push(activeTab()?.label.replace(/ \(.*/, ''));
    }
    assert.deepEqual(titles, ['Turnback: This chat', 'Turnback: This chat #2']);
  });
});

describe('Stepping', () => {
  it('goes through files in the order of the explorer, even when presses pile up', async () => {
    const turn = await recordTurn({}, { 'step/10.txt': 'x', 'step/9.txt': 'x', 'step/z/deep.txt': 'x' });
    await openDiff('step/z/deep.txt');
    await Promise.all([turnback('nextFile'), turnback('nextFile'), turnback('nextFile')]);
    assert.equal(activeTab()?.label, `10.txt (Turn ${turn})`);
    await turnback('previousFile');
    assert.equal(activeTab()?.label, `9.txt (Turn ${turn})`);
  });

  it('leaves a file whose last change is a deletion at its end', async () => {
    const turn = await recordTurn({ 'tail/a.txt': 'a\nb\nc\nd' }, { 'tail/a.txt': 'A\nb\nc\n', 'tail/b.txt': 'x' });
    await openDiff('tail/a.txt');
    for (let press = 0; press < 3; press++) await turnback('nextChange');
    assert.equal(activeTab()?.label, `b.txt (Turn ${turn})`);
  });
});
