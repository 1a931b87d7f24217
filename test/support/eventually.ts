import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';

/** The limit only ends a test that has failed. */
export async function eventually(condition: () => unknown, seconds = 60): Promise<void> {
  for (let tries = 0; !condition(); tries++) {
    assert.ok(tries < seconds * 20, `It never came true: ${condition}`);
    await sleep(50);
  }
}
