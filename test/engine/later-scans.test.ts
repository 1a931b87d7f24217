// A later scan looks at less than a first one, and must find the same.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { scenario, TIME_LIMIT } from '../support/scene';
import { replacing } from './replacing';

describe('a later scan', () => {
  scenario('sees every change in a folder that kept its names', async (s) => {
    s.sh('for d in saved swapped linked; do mkdir $d; echo 0 > $d/f; done; init');
    await s.comesBack(
      `echo 1 > t; mv t saved/f; rm swapped/f; mkdir swapped/f; echo 1 > swapped/f/in; ln -sf x linked/f`,
    );
    assert.deepEqual(await s.listed(), ['M linked/f', 'M saved/f', 'D swapped/f', 'A swapped/f/in']);
  });

  scenario('sees every change after many files have changed, gone and been ignored', async (s) => {
    s.sh('mkdir edited gone hidden; for f in {edited,gone,hidden}/{1..450}; do echo 0 > $f; done');
    for (const work of ['true', 'for f in edited/*; do echo 1 > $f; done; rm -r gone; echo hidden > .gitignore']) {
      s.sh(work);
      // Once their second has passed, the files go into the index that git checks.
      await sleep(1100);
      await s.turn('true');
    }
    s.sh('echo 2 > hidden/7; rm .gitignore');
    await s.comesBack('echo 3 | tee edited/1 edited/99 hidden/7 hidden/8');
    assert.equal((await s.listed()).length, 4);
  });

  for (const when of ['in the same tick', 'later'])
    scenario(`sees a second write through a memory mapping ${when}, which moves no timestamp`, async (s) => {
      s.write('mapped', 'aaaa');
      const program = `import mmap, sys
file = open('mapped', 'r+b')
mapping = mmap.mmap(file.fileno(), 0)
for line in sys.stdin:
    mapping[:1] = line[:1].encode()
    print(flush=True)`;
      const writer = spawn('python3', ['-c', program], { cwd: s.project, env: s.env, ...TIME_LIMIT });
      const write = (letter) => writer.stdin.write(`${letter}\n`) && once(writer.stdout, 'data');
      try {
        const writtenAt = Date.now();
        await write('b');
        // From then on its stamp is trusted.
        await sleep(60);
        const clock = (real) => (when === 'later' ? real() : writtenAt);
        await replacing(Date, 'now', clock, () => s.turn(() => write('c')));
      } finally {
        writer.stdin.end();
      }
      await s.revert();
      assert.equal(s.read('mapped'), 'baaa');
    });
});
