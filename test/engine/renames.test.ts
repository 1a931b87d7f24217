import assert from 'node:assert/strict';
import { readHistory } from '../../src/checkpoints';
import { Checkpoint } from '../../src/checkpoints/session/checkpoint';
import { Failure } from '../../src/system/faults';
import { scenario } from '../support/scene';
import { replacing } from './replacing';

const movesIn = async (s) =>
  (await s.changes()).files.map(({ from, path, status }) => (from ? `${from} > ${path}` : `${status} ${path}`));

describe('rename detection', () => {
  scenario('pairs equal files by name first, and empty ones only by name', async (s) => {
    s.sh('mkdir a b; echo same | tee a/x a/y > a/z; touch a/__init__.py a/empty; ln -s target a/link');
    await s.turn(
      'mv a/x b/z; mv a/y b/renamed; mv a/z b/x; mv a/__init__.py b; mv a/empty b/other; rm a/link; printf target > b/link',
    );
    assert.deepEqual(await movesIn(s), [
      'deleted a/empty',
      'deleted a/link',
      'a/__init__.py > b/__init__.py',
      'added b/link',
      'added b/other',
      'a/y > b/renamed',
      'a/x > b/x',
      'a/z > b/z',
    ]);
  });

  scenario('compares the smallest files within its budget, and finds unedited renames beyond it', async (s) => {
    s.sh(
      'seq 100 > code; for f in 1 2 3; do { echo $f; head -c $((f * 100 + 6000000)) /dev/zero | tr "\\0" $f; } > large$f; done; cp large3 same; echo >> same',
    );
    await s.turn('for f in code large*; do echo edit >> $f; mv $f new-$f; done; mv same new-same');
    assert.deepEqual(await movesIn(s), [
      'deleted large3',
      'code > new-code',
      'large1 > new-large1',
      'large2 > new-large2',
      'added new-large3',
      'same > new-same',
    ]);
  });

  scenario('fails neither a turn nor its revert when git hangs or is killed', (s) => {
    s.sh('seq 100 > old; echo 1 > same');
    const before = s.files();
    const realGit = s.sh('which git').trim();
    const onRenames = (script) =>
      s.write('../bin/git', `#!/bin/sh\ncase " $* " in *" -M "*) ${script};; esac\nexec ${realGit} "$@"\n`);
    onRenames('exec sleep 90');
    s.sh('chmod +x ../bin/git');
    s.env.PATH = `${s.root}/bin:${s.env.PATH}`;
    s.json('start');
    s.sh('mv old new; echo edit >> new; mv same moved');
    s.json('end');
    // Three files: the unedited rename needs no git, and the edited one counts as two.
    assert.deepEqual(
      s.json('log').turns.map(({ state, files }) => [state, files]),
      [['finished', 3]],
    );
    onRenames('kill -9 $$');
    assert.equal(s.json('changes').files.length, 3);
    s.json('revert', '--yes');
    assert.deepEqual(s.files(), before);
  });
});

describe("counting a turn's files", () => {
  scenario('fails without keeping the turn from ending, or from being restored', async (s) => {
    const timeOutInCount = (load, ...args) =>
      new Error().stack.includes('countTurn')
        ? Promise.reject(new Failure({ kind: 'git-timeout', command: 'cat-file', seconds: 1 }))
        : load.apply(Checkpoint, args);
    await replacing(Checkpoint, 'load', timeOutInCount, () => s.turn('echo 1 > a'));
    assert.equal(readHistory(s.store).turn('last').state, 'finished');
    assert.match((await s.notes('recording-failed'))[0].message, /^Comparing the checkpoints failed when turn 1 ended/);
    assert.deepEqual(await s.listed(), ['A a']);
    await s.restore();
    assert.deepEqual(s.files(), {});
  });
});
