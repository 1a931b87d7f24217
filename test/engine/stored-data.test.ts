// The fixture is never made again: every version must open what an earlier one stored.
import assert from 'node:assert/strict';
import path from 'node:path';
import { asListed } from '../../src/app';
import { readHistory } from '../../src/checkpoints';
import { scenario } from '../support/scene';

describe('a store of format 1', () => {
  scenario('opens whole, restores, and takes new turns', async (s) => {
    s.sh(`mkdir ../data; tar xzf '${path.join(__dirname, 'fixtures/format-1.tar.gz')}' -C ../data`);
    s.json('restore', 'op:1', '--yes', '-C', '/srv/project', '--to', s.project);
    s.json('adopt', '/srv/project');
    const { entries, operations, chats } = readHistory(s.store);
    assert.deepEqual(
      entries.map(asListed).map(({ id, agent, prompt, files }) => [id, agent, prompt, files]),
      [
        [2, 'manual', 'Start', 0],
        [3, 'claude', 'Change the key', 3],
        [4, 'manual', 'By hand', 1],
      ],
    );
    assert.deepEqual(
      [operations.map(({ kind }) => kind), chats.map(({ archived }) => archived)],
      [
        ['revert', 'undo'],
        [false, true],
      ],
    );
    assert.deepEqual(
      [await s.listed({ turn: 3 }), await s.listed({ turn: 4 })],
      [['M .env', 'M a.txt', 'D bin'], ['R d/run']],
    );

    await s.redo();
    await s.restore(2);
    assert.deepEqual(s.files(), {
      '.env': '600 KEY=mine\n',
      '.gitignore': '644 .env\n',
      'a.txt': '644 1\n2\n3\n4\n5\n',
      bin: '644 \0\x01',
      link: 'link a.txt',
      run: '755 echo hi\r\n',
    });
    assert.equal((await s.turn('echo 1 > f')).id, 5);
  });
});
