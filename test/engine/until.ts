import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';

/** The limit only keeps a broken test from polling for ever. */
export async function until(holds: () => unknown) {
  for (let tries = 0; !holds(); tries++) {
    assert.ok(tries < 6000, `This never came true: ${holds}`);
    await sleep(10);
  }
}
