import assert from 'node:assert/strict';
import { readSettings } from '../../src/checkpoints';
import { scenario } from '../support/scene';

describe("connect's question about keepIgnored", () => {
  const inTerminal = (s, flags = '') =>
    s.sh(`: > ../shown
      (until grep -qE 'Y/n|connected' ../shown; do sleep 0.05; done; echo) |
        script -qefc '"${process.execPath}" "${s.cli}" connect claude ${flags}' ../shown`);

  scenario('is asked once, only where a person can answer, and Enter means yes', (s) => {
    const isOn = () => readSettings(s.data).settings.keepIgnored;
    s.json('connect', 'claude');
    assert.deepEqual([/Y\/n/.test(inTerminal(s, '--yes')), isOn()], [false, false]);
    assert.deepEqual([/may hold secrets[^]*Y\/n/.test(inTerminal(s)), isOn()], [true, true]);
    s.json('config', 'keepIgnored', 'false');
    assert.deepEqual([/Y\/n/.test(inTerminal(s)), isOn()], [false, false]);
  });
});
