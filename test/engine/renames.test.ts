import assert from 'node:assert/strict';
import { writeSetting } from '../../src/checkpoints';
import { scenario } from '../support/scene';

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

  for (const [how, script] of Object.entries({ hangs: 'exec sleep 60', 'is killed': 'kill -9 $$' })) {
    scenario(`fails neither a turn nor its revert when git ${how}`, (s) => {
      s.sh('seq 100 > old; echo 1 > same');
      const before = s.files();
      s.write(
        '../bin/git',
        `#!/bin/sh\ncase " $* " in *" -M "*) touch '${s.root}/asked'; ${script};; esac\nexec ${s.sh('which git').trim()} "$@"\n`,
      );
      s.sh('chmod +x ../bin/git');
      s.env.PATH = `${s.root}/bin:${s.env.PATH}`;
      writeSetting(s.data, 'gitSeconds', 3);
      s.json('start');
      s.sh('mv old new; echo edit >> new; mv same moved');
      s.json('end');
      assert.equal(s.read('../asked'), '');
      assert.deepEqual(
        s.json('log').turns.map(({ state, files }) => [state, files]),
        [['finished', 3]],
      );
      s.json('revert', '--yes');
      assert.deepEqual(s.files(), before);
    });
  }
});
