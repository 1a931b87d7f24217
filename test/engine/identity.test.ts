import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import {
  adopt,
  earlierHistory,
  endTurn,
  findStore,
  markOpened,
  prune,
  readHistory,
  recordFailure,
  restoreTo,
  startTurn,
  storeAt,
} from '../../src/checkpoints';
import { rejects, scenario, throws } from '../support/scene';
import { replacing } from './replacing';

const REBUILD = 'cd ..; cp -a project rebuilt; rm -r project; mv rebuilt project';

describe('which folder', () => {
  scenario('is the nearest known one within the repository, and an opened one wins', async (s) => {
    s.sh('mkdir -p a/b nested/c; (cd nested; git init -q); ln -s project/a ../alias');
    const folderOf = (start) => findStore(s.data, s.path(start)).folder;
    assert.equal(folderOf('a/b'), s.path('a/b'));
    await s.turn('true');
    assert.deepEqual(['a/b', '../alias', 'nested/c'].map(folderOf), [s.project, s.project, s.path('nested/c')]);
    await startTurn(storeAt(s.data, s.path('a')), { chat: 'one', agent: 'manual', prompt: '' });
    assert.equal(folderOf('a/b'), s.path('a'));
    markOpened(s.store);
    assert.equal(folderOf('a/b'), s.project);
    throws(() => folderOf('mistyped'), { code: 'not-found' });
  });

  scenario('is never the home folder, one above it or a root', (s) => {
    s.sh('ln -s ../home link');
    for (const folder of [s.home, s.root, '/', s.path('link')])
      throws(() => findStore(s.data, folder), { code: 'unsafe-folder' });
  });
});

describe('identity', () => {
  scenario('follows a move, and gives nothing to a copy or to a newcomer at the old path', async (s) => {
    await s.turn('echo 1 > f');
    s.sh('cd ..; mkdir deep; mv project deep/moved; cp -a deep/moved copy; mkdir project');
    const turnsAt = (folder) => readHistory(findStore(s.data, s.path(folder))).turns.length;
    assert.deepEqual(['.', '../copy', '../deep/moved'].map(turnsAt), [0, 0, 1]);
    s.project = s.path('../deep/moved');
    await s.restore();
    assert.deepEqual([s.files(), s.read('../../copy/f')], [{}, '1\n']);
  });

  scenario('follows a move made during the turn', (s) => {
    s.sh('echo 0 > f');
    const { stderr } = s.run(['run', '--', 'sh', '-c', 'mkdir ../deep; mv ../project ../deep/moved; echo 1 > f']);
    s.project = s.path('../deep/moved');
    assert.deepEqual(
      [s.json('changes').files.map((file) => file.status), stderr.includes('is gone')],
      [['modified'], false],
    );
  });

  scenario('offers a new folder the earlier history, and keeps its own turns on adoption', async (s) => {
    s.sh('echo 0 > f');
    await s.turn('echo 1 > f');
    s.sh(REBUILD);
    await s.turn('echo 2 > g');
    await s.revert();
    assert.equal((await s.notes('earlier-history')).length, 1);
    await adopt(s.store, earlierHistory(s.store));
    assert.deepEqual(
      [await s.listed({ turn: 1 }), await s.listed({ turn: 2 }), earlierHistory(s.store)],
      [['M f'], ['A g'], undefined],
    );
    await s.undo();
    assert.equal(s.read('g'), '2\n');
    await s.restore(1);
    assert.deepEqual(s.files(), { f: '644 0\n' });
  });

  scenario('adopt loses no turn of one who waits, and the earlier store stays gone', async (s) => {
    await s.turn('echo 1 > f', 'earlier');
    const earlier = s.store;
    s.sh(REBUILD);
    await s.turn('echo 1 > g', 'own');
    const { store } = s;
    let waiting;
    const rename = (real, from, to) => {
      if (path.dirname(from) === s.data.stores)
        waiting = Promise.allSettled([
          startTurn(store, { chat: 'waiting', agent: 'manual', prompt: '' }),
          endTurn(earlier, 'earlier'),
        ]);
      real(from, to);
    };
    await replacing(fs, 'renameSync', rename, () => adopt(store, earlier));
    await waiting;
    recordFailure(earlier, 'Too late.');
    assert.deepEqual(
      [readHistory(s.store).turns.map(({ chat }) => chat), fs.readdirSync(s.data.stores)],
      [['earlier', 'own', 'waiting'], [s.store.id]],
    );
  });

  scenario('adopt can be run again after it failed at its last step', async (s) => {
    await s.turn('echo 1 > f');
    const earlier = s.store;
    s.sh(REBUILD);
    await s.turn('echo 1 > g');
    const rename = (real, from, to) => (from === earlier.directory ? assert.fail('stuck') : real(from, to));
    await rejects(
      replacing(fs, 'renameSync', rename, () => adopt(s.store, earlier)),
      /stuck/,
    );
    await adopt(s.store, earlier);
    assert.equal(readHistory(s.store).turns.length, 2);
  });

  scenario('adopt has nothing to do for a folder that its history followed', async (s) => {
    await s.turn('echo 1 > f');
    s.sh('mv ../project ../moved');
    const old = s.project;
    s.project = s.path('../moved');
    assert.equal(s.json('adopt', old).turns, 1);
    assert.deepEqual(await s.listed(), ['A f']);
  });

  scenario('adopt takes the old path of a folder that moved across disks', async (s) => {
    await s.turn('echo 1 > f');
    s.sh('cp -a . ../elsewhere');
    const old = s.project;
    s.project = s.path('../elsewhere');
    assert.equal(s.run(['adopt', old]).status, 3);
    fs.rmSync(old, { recursive: true });
    assert.equal(s.json('adopt', old).turns, 1);
    assert.deepEqual(await s.listed(), ['A f']);
  });
});

describe('a removed folder', () => {
  scenario('can be read, and restored into a new one', async (s) => {
    s.sh('mkdir d; echo 0 | tee f d/g; init');
    const before = s.files();
    await s.start();
    s.sh('rm -rf ../project');
    assert.equal((await endTurn(s.store, 'one')).files, 2);
    assert.deepEqual(await s.listed({ kind: 'chat', chat: 'one' }), ['D d/g', 'D f']);
    assert.equal((await s.notes('folder-removed')).length, 1);
    await rejects(s.restore(), { code: 'folder-removed' });
    assert.equal(fs.existsSync(s.project), false);
    await restoreTo(s.store, 1, s.project);
    assert.deepEqual(s.files(), before);
  });

  scenario('is read without a write to the record, which editor windows watch', async (s) => {
    await s.turn('echo 1 > f');
    s.sh('rm -r ../project');
    await prune(s.data);
    // A file that is replaced loses its second name.
    fs.linkSync(s.store.file('folder.json'), s.path('../record'));
    await s.changes();
    assert.equal(fs.statSync(s.store.file('folder.json')).nlink, 2);
  });

  scenario('is recorded as such by the run that removed it', (s) => {
    s.sh('echo 0 > f');
    assert.equal(s.run(['run', '--', 'rm', '-r', s.project]).status, 0);
    const run = s.run(['-C', s.project, 'restore', '1', '--yes', '--to', s.path('../back')], { cwd: s.home });
    assert.deepEqual([run.stderr, s.files('../back')], ['', { f: '644 0\n' }]);
  });
});
