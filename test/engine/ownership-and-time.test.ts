import assert from 'node:assert/strict';
import { createCheckpoint, readHistory, timeOf } from '../../src/checkpoints';
import { ClaudeChat } from '../agents/chat';
import { withClock } from '../support/clock';
import { scenario } from '../support/scene';

const DAY = 24 * 3600_000;
const AS_ROOT = { uid: 0, gid: 0 };

// Only root can play both users.
(process.getuid() === 0 ? describe : describe.skip)("root in another user's data directory", () => {
  scenario('leaves no file of its own there, and still runs the command as root', async (s) => {
    s.sh('echo 0 > f');
    s.dropRoot();
    const { user } = s;
    s.user = AS_ROOT;
    assert.equal(s.run(['run', '--', 'sh', '-c', 'id -u > f; id -g >> f']).status, 0);
    assert.equal(s.read('f'), '0\n0\n');
    new ClaudeChat(s).turn('g');
    s.json('revert', '--yes');
    s.json('prune');
    assert.equal(s.sh('find ../data ! -user 65534 -o ! -group 65534'), '');
    s.user = user;
    s.json('restore', '1', '--yes');
    assert.equal(s.read('f'), '0\n');
    assert.match((await s.refuses('unsafe-folder', () => s.start())).message, /as root.*another user/);
  });

  for (const damage of [
    'chown 0 journal.jsonl',
    'chown -R 0 shadow/objects/??; chmod 700 shadow/objects/??',
    'chown 0 .; chmod 700 .',
  ])
    scenario(`explains what an earlier version left there: ${damage}`, (s) => {
      s.dropRoot();
      s.run(['run', '--', 'sh', '-c', 'echo 1 > f']);
      const { user } = s;
      s.user = AS_ROOT;
      s.sh(`cd ../data/stores/*; ${damage}`);
      s.user = user;
      const cure = /belongs to another user.*sudo chown -R "\$\(id -un\)" \S*data/;
      for (const args of [['start'], ['restore', '1', '--yes'], ['doctor'], ['log']]) {
        const { stdout, stderr } = s.run(args);
        assert.match(stdout + stderr, cure, args[0]);
      }
      assert.match(new ClaudeChat(s).prompt().systemMessage, cure);
      s.user = AS_ROOT;
      s.sh('chown -R 65534 ../data');
      s.user = user;
      s.json('restore', '1', '--yes', '--end-running');
      assert.equal(s.read('f'), undefined);
    });
});

describe('a wrong clock', () => {
  const times = (s) => readHistory(s.store).entries.map(timeOf);

  for (const first of [true, false])
    scenario(`that is fast for ${first ? 'the first' : 'one'} turn misdates no other`, async (s) => {
      const began = Date.now();
      if (!first) await s.turn('echo 0 > f');
      const { key } = await withClock(400 * DAY, () => s.turn('echo 1 > f'));
      const from = Date.now();
      const { id, startedAt } = await s.turn('echo 2 > f');
      assert.ok(from <= startedAt && startedAt <= Date.now());
      assert.deepEqual(
        times(s),
        times(s)
          .filter((at) => at >= began)
          .sort(),
      );
      assert.equal(readHistory(s.store).turn(id - 1).key, key);
      await s.restore(id);
      assert.equal(s.read('f'), '1\n');
    });

  scenario('that is slow for one checkpoint changes no date', async (s) => {
    await s.turn('echo 0 > f');
    const [before] = times(s);
    await withClock(-400 * DAY, () => createCheckpoint(s.store));
    const from = Date.now();
    await createCheckpoint(s.store);
    const [first, second, third] = times(s);
    assert.deepEqual([first, second > first, third >= from], [before, true, true]);
  });
});
