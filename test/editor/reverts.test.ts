import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import * as vscode from 'vscode';
import { fileUri, lensesOf, openDiff, project, recordTurn, turnback, utf16 } from './workspace';

describe('Reverts', () => {
  it('take back one file, keep a later edit, and can be undone and redone', async () => {
    await recordTurn({ 'kept.txt': 'a\nb\nc\nd\n' }, { 'kept.txt': 'A\nb\nc\nd\n', 'bystander.txt': 'x' });
    project.write({ 'kept.txt': 'A\nb\nc\nmine\n' });
    await turnback('revert', fileUri('kept.txt'));
    assert.deepEqual([project.read('kept.txt'), project.read('bystander.txt')], ['a\nb\nc\nmine\n', 'x']);
    await turnback('undo');
    assert.equal(project.read('kept.txt'), 'A\nb\nc\nmine\n');
    await turnback('redo');
    assert.equal(project.read('kept.txt'), 'a\nb\nc\nmine\n');
  });

  it('act on the diff that they come from, not on a newer turn', async () => {
    await recordTurn({ 'twice.txt': 'a\nb\nc\n' }, { 'twice.txt': 'A\nb\nc\n' });
    const { modified } = await openDiff('twice.txt');
    await recordTurn({}, { 'twice.txt': 'A\nb\nC\n' });
    await turnback('revert', modified);
    assert.equal(project.read('twice.txt'), 'a\nb\nC\n');
  });

  it('find the hunk that was clicked after another has shifted its number', async () => {
    const chat = { chat: 'hunks' };
    project.write({ 'hunks.txt': 'a\nb\nc\nd\ne\n' });
    await turnback('startTurn', chat);
    project.write({ 'hunks.txt': 'a\nb\nc\nd\nE\n' });
    await turnback('endTurn', chat);
    await turnback('showThisTurn');
    await turnback('showThisChat');
    const [lens] = await lensesOf((await openDiff('hunks.txt')).modified);
    assert.equal(lens?.command, 'turnback.revertHunk');
    project.write({ 'hunks.txt': 'mine\nb\nc\nd\nE\n' });
    await vscode.commands.executeCommand(lens.command, ...(lens.arguments ?? []));
    assert.equal(project.read('hunks.txt'), 'mine\nb\nc\nd\ne\n');
  });

  it("show on the hunk that they took back at a file's start, and on no other", async () => {
    await recordTurn({ 'ends.txt': 'a\nb\nc\nd\ne\nf\n' }, { 'ends.txt': 'b\nC\nd\nE\nf\n' });
    const { modified } = await openDiff('ends.txt');
    const [lens] = await lensesOf(modified);
    assert.ok(lens);
    await vscode.commands.executeCommand(lens.command, ...(lens.arguments ?? []));
    project.write({ 'ends.txt': 'a\nb\nC\nd\nmine\nf\n' });
    await turnback('refresh');
    const words = (await lensesOf(modified)).map(({ title }) => title.split(/\s/)[1]);
    assert.deepEqual(words, ['Reverted', 'Revert', 'Keep', 'Revert', 'Keep']);
  });

  for (const [name, encode] of Object.entries({
    'utf-8': (text: string) => text,
    'utf-16': utf16,
    cr: (text: string) => text.replaceAll('\n', '\r'),
  }))
    it(`show on the hunks that they took back, and on no other: ${name}`, async () => {
      const file = `ends-${name}.txt`;
      await recordTurn({ [file]: encode('0\na\nb\nc\nd\ne\nf\ng\n') }, { [file]: encode('0\nb\nC\nd\nE\nf\n') });
      const { modified } = await openDiff(file);
      const [lens] = await lensesOf(modified);
      assert.ok(lens);
      await vscode.commands.executeCommand(lens.command, ...(lens.arguments ?? []));
      assert.deepEqual(readFileSync(project.path(file)), Buffer.from(encode('0\na\nb\nC\nd\nE\nf\n')));
      project.write({ [file]: encode('0\na\nb\nC\nd\nmine\nf\n') });
      await turnback('refresh');
      const lenses = await vscode.commands.executeCommand<vscode.CodeLens[]>(
        'vscode.executeCodeLensProvider',
        modified,
      );
      assert.deepEqual(
        lenses.map(({ range, command }) => `${range.start.line} ${command?.title.split(/\s/)[1]}`),
        ['1 Reverted', '2 Revert', '2 Keep', '4 Revert', '4 Keep', '6 Revert', '6 Keep'],
      );
    });

  it('do nothing when no file is chosen', async () => {
    await recordTurn({}, { 'unchosen.txt': 'x' });
    await turnback('revert', vscode.Uri.file(project.folder));
    assert.equal(project.read('unchosen.txt'), 'x');
  });
});
