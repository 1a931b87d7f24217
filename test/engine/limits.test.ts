import assert from 'node:assert/strict';
import { folderStatus, includePath, readSettings, writeSetting } from '../../src/checkpoints';
import { heaviestDirectories } from '../../src/checkpoints/scan/budget';
import { DEFAULT_SETTINGS } from '../../src/checkpoints/store/settings';
import { rejects, scenario, throws } from '../support/scene';

const leftOut = async (s) => (await s.notes('left-out')).flatMap((note) => note.paths);

describe('limits', () => {
  scenario('a new oversize file is named without being read, and a known one may grow', async (s) => {
    writeSetting(s.data, 'maxFileMiB', 1);
    s.sh('truncate -s 2M tracked; init; truncate -s 500G dump; echo 0 > grows');
    await s.turn('echo small > dump; truncate -s 2M grows new; echo 1 >> tracked');
    assert.deepEqual(
      [await s.listed(), await leftOut(s)],
      [
        ['M grows', 'M tracked'],
        ['dump', 'new'],
      ],
    );
    await s.restore();
    assert.equal(s.sh('cat dump grows; stat -c %s new'), 'small\n0\n2097152\n');
  });

  scenario('the heaviest folders stay out until they are included', async (s) => {
    writeSetting(s.data, 'maxNewFiles', 20);
    s.sh(
      'mkdir -p src data/frames other; echo 0 > data/frames/tracked; init; touch src/{1..5} data/notes data/frames/{1..40} other/{1..18}',
    );
    await s.turn('echo 1 | tee src/1 data/notes data/frames/tracked; rm data/frames/{2..40}');
    assert.deepEqual(
      [await s.listed(), await leftOut(s)],
      [
        ['M data/frames/tracked', 'M data/notes', 'M src/1'],
        ['data/frames', 'other'],
      ],
    );
    includePath(s.store, 'other');
    await s.turn('touch other/{19..60} data/frames/new');
    assert.deepEqual([(await s.listed()).length, await leftOut(s)], [42, ['data/frames']]);
  });

  scenario('a folder of other work is spared when its subfolders share the weight', async (s) => {
    writeSetting(s.data, 'maxNewFiles', 5);
    s.sh('mkdir src; echo 0 > src/a; init');
    await s.turn('mkdir src/g src/h; touch src/g/{1..5} src/h/{1..4}');
    assert.deepEqual(await leftOut(s), ['src/g']);
  });

  it('choosing among many small folders asks about each only once', () => {
    const added = Array.from({ length: 2000 }, (_, i) => ({ path: `runs/${i}/result`, size: 1 + (i % 2) }));
    let asked = 0;
    const isEstablished = (directory) => ++asked > 0 && directory === 'runs';
    const chosen = heaviestDirectories(
      added,
      { ...DEFAULT_SETTINGS, maxNewMB: 0.002, maxNewFiles: 100 },
      isEstablished,
    );
    // The size limit takes 500 of the larger ones, and the count then takes all but 100.
    assert.deepEqual([chosen.length, chosen.slice(0, 2), asked], [1900, ['runs/1', 'runs/3'], 1902]);
  });

  for (const [name, ignored] of Object.entries({ plain: '', ignored: 'vendor' })) {
    scenario(
      `a heavy submodule in a folder that is ${name} keeps only its tracked files, until it is included`,
      (s) => {
        writeSetting(s.data, 'maxNewFiles', 5);
        s.sh(`mkdir -p vendor/sub; (cd vendor/sub; echo 0 > a; init); init; echo '${ignored}' > .gitignore`);
        const turn = (work) => {
          s.json('start');
          s.sh(work);
          s.json('end');
          const { files, notes } = s.json('changes');
          return [files.length, notes.flatMap((note) => note.paths)];
        };
        assert.deepEqual(turn('echo 1 | tee vendor/sub/a vendor/sub/{1..8}'), [1, ['vendor/sub']]);
        includePath(s.store, 'vendor/sub');
        assert.deepEqual(turn('touch vendor/sub/{9..16}'), [8, []]);
      },
    );
  }

  scenario('recording pauses when no folder is to blame, and the turn can still be restored', async (s) => {
    writeSetting(s.data, 'maxNewMB', 1);
    s.sh('echo 0 > f');
    await rejects(s.turn('echo 1 > f; truncate -s 600K a b'), { code: 'paused' });
    assert.deepEqual(
      [folderStatus(s.store).recording, await s.listed(), await leftOut(s)],
      ['paused', ['M f'], ['a', 'b']],
    );
    await s.restore();
    assert.deepEqual(Object.keys(s.files()).sort(), ['a', 'b', 'f']);
    s.sh('rm a b');
    await s.refuses('paused', () => s.start());
    writeSetting(s.data, 'maxNewMB', 2);
    await s.start();
    assert.deepEqual(folderStatus(s.store).notes, []);
  });

  scenario('and when listing takes too long', async (s) => {
    writeSetting(s.data, 'listingSeconds', 0.0001);
    s.sh('mkdir {1..300}');
    assert.match((await s.refuses('paused', () => s.start())).message, /Listing the folder took over/);
  });
});

describe('settings', () => {
  scenario('switch recording off, everywhere or for one folder', async (s) => {
    await s.turn('echo 1 > f');
    for (const store of [undefined, s.store]) {
      writeSetting(s.data, 'recording', false, store);
      await s.refuses('recording-off', () => s.start());
      await s.refuses('recording-off', () => s.restore());
      assert.equal((await s.notes('recording-off')).length, 1);
      writeSetting(s.data, 'recording', undefined, store);
    }
    await s.restore();
    assert.deepEqual(s.files(), {});
  });

  scenario('refuse a bad value, and name one found in the file', async (s) => {
    for (const [name, value] of [
      ['maxFileMiB', -1],
      ['maxFileMiB', '9'],
      ['recording', 0],
      ['previewUrl', 'file:///x'],
      ['constructor', 1],
    ]) {
      throws(() => writeSetting(s.data, name, value), { code: 'usage' });
    }
    s.write('../data/config.json', '\ufeff{ "maxFileMiB": "lots",\r\n "maxNewMB": 7 }');
    const { settings, problems } = readSettings(s.data);
    assert.deepEqual([settings.maxFileMiB, settings.maxNewMB, problems.length], [50, 7, 1]);
  });

  scenario('may have comments and trailing commas, which a change keeps', (s) => {
    s.write('../data/config.json', '{\n  // Not on this machine.\n  "recording": false,\n}\n');
    writeSetting(s.data, 'maxNewMB', 7);
    const { settings, problems } = readSettings(s.data);
    assert.deepEqual([settings.recording, settings.maxNewMB, problems], [false, 7, []]);
    assert.match(s.read('../data/config.json'), /Not on this machine/);
    s.write('../data/config.json', '{ "recording": false, "maxNewMB": NaN }');
    assert.deepEqual([readSettings(s.data).settings.recording, readSettings(s.data).problems.length], [false, 1]);
  });

  scenario('that do not parse are left alone, and do not stop recording', async (s) => {
    s.write('../data/config.json', '{ "maxNewMB": ');
    throws(() => writeSetting(s.data, 'maxNewMB', 1), { code: 'bad-config' });
    await s.comesBack('echo 1 > f');
    assert.deepEqual([(await s.notes('settings')).length, s.read('../data/config.json')], [1, '{ "maxNewMB": ']);
  });
});
