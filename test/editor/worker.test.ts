import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { fileUri, project, recordTurn, turnback } from './workspace';

function workerIds(): number[] {
  const rows = execFileSync('ps', ['-A', '-ww', '-o', 'ppid=,pid=,args='], { encoding: 'utf8' }).split('\n');
  const workers = rows.filter((row) => parseInt(row) === process.pid && row.endsWith('/dist/worker.js'));
  return workers.map((row) => Number(row.trim().split(/ +/)[1]));
}

if (process.platform !== 'win32')
  describe('The worker', () => {
    it('is reported when it dies in a job, and replaced for the next', async () => {
      await recordTurn({ 'worked.txt': 'old\n' }, { 'worked.txt': 'new\n' });
      const [first, second] = workerIds();
      assert.deepEqual([typeof first, second], ['number', undefined]);
      process.kill(first, 'SIGSTOP');
      const refused = assert.rejects(turnback('endTurn', { chat: 'idle' }), /worker process stopped/);
      // Commands run in order, so the job above has been sent once this one is back.
      await turnback('viewAsList');
      process.kill(first, 'SIGKILL');
      await refused;
      await turnback('revert', fileUri('worked.txt'));
      assert.equal(project.read('worked.txt'), 'old\n');
    });
  });
