import assert from 'node:assert/strict';
import { scenario, thirty } from '../support/scene';

const UPSTREAM = `seq 30 > f; init; git checkout -qb upstream; line f 25 pulled; echo 1 > theirs; save; git checkout -q main`;
const WORK = 'git merge -q upstream; line f 3 agent; git commit -qam "Add retries"; echo 1 > draft';

describe('committed work on the command line', () => {
  scenario('is listed under its commit, and is in a patch when asked for', async (s) => {
    s.sh(UPSTREAM);
    await s.turn(WORK);
    const id = s.sh('git rev-parse HEAD').trim();
    assert.match(
      s.run(['changes']).stdout,
      new RegExp(`A +draft[^]*Committed ${id.slice(0, 7)}: Add retries\\n +M +f +\\+1 −1[^]*checkout moved`),
    );
    const { files, committed, commits, turn } = s.json('show');
    assert.deepEqual(
      [files.map(({ path }) => path), committed.map(({ path }) => path), commits, turn.commits],
      [['draft'], ['f'], [{ id, subject: 'Add retries' }], 1],
    );
    const [plain, whole] = [s.run(['diff']), s.run(['diff', '--with-commits'])];
    assert.match(plain.stderr, /Add retries.*--with-commits/);
    assert.deepEqual(
      [plain, whole].map(({ stdout }) => stdout.match(/^\+\w+$/gm)),
      [['+1'], ['+1', '+agent']],
    );
    assert.match(s.run(['revert', 'f', '--yes']).stderr, /no uncommitted change to f.*--with-commits/);
  });

  scenario('is offered first in a terminal, and then the rest', async (s) => {
    s.sh(UPSTREAM);
    await s.turn(WORK);
    const answering = (...answers) =>
      s.sh(`: > ../shown; n=0
      for answer in ${answers.join(' ')}; do
        n=$((n + 1)); until [ "$(grep -c 'y/N' ../shown)" -ge $n ]; do sleep 0.05; done; echo $answer
      done | script -qefc '"${process.execPath}" "${s.cli}" restore 1' ../shown`);
    assert.match(answering('n', 'y'), /committed work included, changing 2 files[^]*changing 1 file\?/);
    assert.deepEqual([s.read('f'), s.read('draft')], [thirty({ 3: 'agent', 25: 'pulled' }), undefined]);
    assert.match(answering('y'), /remains\. To drop it too: git reset \w{7}/);
    assert.equal(s.read('f'), thirty({ 25: 'pulled' }));
  });

  scenario('is exported apart from what was pulled, in patches that still replay', async (s) => {
    s.sh(`${UPSTREAM}; mkdir ../replay; cp f ../replay`);
    await s.turn(WORK);
    s.json('export', '--with-commits', '--yes', '-o', '../chat.zip');
    s.sh('unzip -q ../chat.zip -d ../out; cd ../replay; for patch in ../out/patches/*; do git apply $patch; done');
    assert.deepEqual(s.files('../replay'), s.files());
    assert.deepEqual(s.read('../out/patches/0002-turn-1.patch').match(/^\+\w+$/gm), ['+1', '+agent']);
  });

  scenario('is applied from a removed worktree, without what that had pulled', async (s) => {
    s.sh(`${UPSTREAM}; git worktree add -q ../attempt`);
    const main = s.project;
    s.project = s.path('../attempt');
    await s.turn(WORK);
    s.project = main;
    s.sh('git worktree remove --force ../attempt; git branch -qD attempt');
    s.json('apply', '--from', '../attempt', '--turn', '1', '--yes');
    assert.deepEqual(s.files(), { f: `644 ${thirty({ 3: 'agent' })}`, draft: '644 1\n' });
  });
});
