// A turn that deletes large files and adds others, which rename detection would compare pair by pair.
import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { Turnback } from './contenders';
import { processorTime } from './processor-time';
import { ROOT } from './projects';
import { against, report, summarize } from './timing';

const IMAGE_BYTES = 1_200_000;

export function replacedImages(rounds) {
  const times = {};
  for (const count of [40, 400]) {
    const costs = Array.from({ length: rounds }, () => costOfReplacing(count));
    for (const verb of ['end', 'changes'])
      times[`${verb}, ${count} images`] = summarize(costs.map((cost) => cost[verb]));
  }
  const growth = (verb) => times[`${verb}, 400 images`].median / times[`${verb}, 40 images`].median;
  report(
    'Images of 1.2 MB replaced by others, processor time',
    times,
    ...['end', 'changes'].map((verb) => against(`${verb}, times as long`, growth(verb), 'at most', 10)),
  );
}

function costOfReplacing(count) {
  const turnback = new Turnback(path.join(ROOT, 'images')).reset();
  const fill = (prefix) => {
    fs.mkdirSync(turnback.folder, { recursive: true });
    for (const name of fs.readdirSync(turnback.folder)) fs.rmSync(path.join(turnback.folder, name));
    for (let i = 0; i < count; i++)
      fs.writeFileSync(path.join(turnback.folder, `${prefix}-${i}.png`), randomBytes(IMAGE_BYTES));
  };
  fill('old');
  turnback.json('start');
  fill('new');
  const start = processorTime();
  turnback.json('end');
  const ended = processorTime();
  assert.equal(turnback.json('changes').files.length, 2 * count, 'Something was left out.');
  const cost = { end: ended - start, changes: processorTime() - ended };
  fs.rmSync(turnback.reset().folder, { recursive: true });
  return cost;
}
