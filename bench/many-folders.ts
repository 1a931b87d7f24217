// First checkpoints of folders whose shape, more than their size, decides the cost.
import assert from 'node:assert/strict';
import { Turnback } from './contenders';
import { processorTime } from './processor-time';
import { nestedRepositories, oneFileFolders } from './projects';
import { against, report, summarize } from './timing';

export function manyRepositories(rounds) {
  tenTimes('nested repositories of 100 files', rounds, 20, (count) => {
    const { cost, notes } = firstCheckpoint(new Turnback(nestedRepositories(count)).reset());
    assert.deepEqual(notes, [], 'Something was left out.');
    return cost;
  });
}

export function manySmallFolders(rounds) {
  tenTimes('one-file folders over the limit', rounds, 2000, (count) => {
    const turnback = new Turnback(oneFileFolders(count)).reset();
    // Nineteen in twenty are over the limit, and each is left out by itself.
    turnback.json('config', 'maxNewFiles', String(count / 20));
    const { cost, notes } = firstCheckpoint(turnback);
    assert.equal(notes[0].paths.length, count - count / 20);
    return cost;
  });
}

function firstCheckpoint(turnback: Turnback) {
  const start = processorTime();
  const { notes } = turnback.json('start');
  return { cost: processorTime() - start, notes };
}

function tenTimes(what, rounds, few, costAt: (count: number) => number) {
  const [small, large] = [few, 10 * few].map((count) => summarize(Array.from({ length: rounds }, () => costAt(count))));
  const growth = against('times as long', large.median / small.median, 'at most', 10);
  report(`Ten times the ${what}, processor time`, { [few]: small, [10 * few]: large }, growth);
}
