import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { eventually } from '../ui/support/workbench';
import { lensesOf, openDiff, project, recordTurn, turnback, utf16 } from './workspace';

const textOf = async (uri: vscode.Uri): Promise<string> => (await vscode.workspace.openTextDocument(uri)).getText();

describe('Old versions', () => {
  it('are served byte for byte under any name, and cannot be written', async () => {
    const name = 'odd #1 ?%41 Ü.txt';
    await recordTurn({ [name]: utf16('früher\r\n') }, { [name]: utf16('später\r\n') });
    const { original, modified } = await openDiff(name);
    assert.deepEqual(Buffer.from(await vscode.workspace.fs.readFile(original)), utf16('früher\r\n'));
    assert.equal(await textOf(modified), 'später\r\n');
    await assert.rejects(async () => vscode.workspace.fs.writeFile(modified, Buffer.from('x')));
  });

  it('show a renamed file against its old content', async () => {
    const text = 'one\ntwo\nthree\nfour\nfive\n';
    await recordTurn({ 'old-name.txt': text }, { 'old-name.txt': null, 'new-name.txt': `${text}six\n` });
    assert.equal(await textOf((await openDiff('new-name.txt')).original), text);
  });

  it('follow the disk while the turn runs', async () => {
    await turnback('startTurn', { chat: 'live' });
    try {
      project.write({ 'live.txt': 'first\n' });
      await turnback('showThisTurn');
      const { modified } = await openDiff('live.txt');
      assert.equal(await textOf(modified), 'first\n');
      project.write({ 'live.txt': 'other\n' });
      await eventually(async () => assert.equal(await textOf(modified), 'other\n'));
    } finally {
      await turnback('endTurn', { chat: 'live' });
    }
  });

  for (const [file, before, after, words] of [
    ['indent.txt', 'a\n', '  a\n', 'Only whitespace changed'],
    ['endings.txt', 'a\n', 'a\r\n', 'Only line endings changed, to CRLF'],
    ['mark.txt', 'a\n', '\ufeffa\n', 'Only the byte-order mark changed'],
    ['wide.txt', 'ü\n', utf16('ü\n'), 'Only the encoding changed, to UTF-16LE'],
    ['narrow.txt', utf16('ü\n').swap16(), '\ufeffü\n', 'Only the encoding changed, to UTF-8'],
    ['wide-indent.txt', utf16('a\n'), utf16('  a\n'), 'Only whitespace changed'],
  ] as const) {
    it(`say "${words}" of ${file}`, async () => {
      await recordTurn({ [file]: before }, { [file]: after });
      const [first] = await lensesOf((await openDiff(file)).modified);
      assert.ok(first?.title.includes(words), first?.title);
    });
  }
});
