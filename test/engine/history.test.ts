import assert from 'node:assert/strict';
import { endTurn, forget, loadHistory, readHistory, resumeTurn } from '../../src/checkpoints';
import { scenario } from '../support/scene';

describe('a history that was read', () => {
  scenario('stays as it was while the journal grows, and after it is rewritten', async (s) => {
    const steps = [
      () => s.start(),
      () => s.toolWrites('f', '1'),
      () => endTurn(s.store, 'one'),
      () => resumeTurn(s.store, 'one'),
      () => endTurn(s.store, 'one'),
      () => s.restore(),
      () => s.undo(),
      () => s.turn('echo 2 > f'),
      () => forget(s.store, { turn: 1 }),
    ];
    const seen = [];
    for (const step of steps) {
      await step();
      const { state } = readHistory(s.store);
      seen.push([state, JSON.stringify(state)]);
    }
    assert.equal(new Set(seen.map(([, text]) => text)).size, steps.length);
    for (const [state, text] of seen) assert.equal(JSON.stringify(state), text);
    assert.deepEqual(
      seen.at(-1)[0].entries.map((turn) => turn.id),
      [2],
    );
  });

  scenario('comes whole in slices, with lines both shorter and longer than a slice', async (s) => {
    const lengths = [60_000, 60_000, 60_000, 300_000, 1];
    for (const length of lengths) await s.start('one', { prompt: 'x'.repeat(length) });
    assert.deepEqual(
      (await loadHistory(s.store)).turns.map((turn) => turn.prompt.length),
      lengths,
    );
  });
});
