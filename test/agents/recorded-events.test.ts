// The fixtures are trimmed from real terminal sessions: two prompts cut short by Esc, one that the API refuses, one
// with a message sent mid-turn, one that starts a subagent, and a compaction.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { prepareOperation, readHistory } from '../../src/checkpoints';
import { scenario } from '../support/scene';
import { hook } from './chat';

const START = ['T1 interrupted 1', 'T2 interrupted 1', 'T3 interrupted 0'];
const EXPECTED = {
  claude: [...START, 'T4 finished 2', 'T6 finished 2'],
  codex: [...START, 'T4 finished 2', 'T6 finished 0'],
  // It reports a refused request as an ordinary end, and holds a message back until the turn is over.
  gemini: [...START.slice(0, 2), 'T3 finished 0', 'T4 finished 2', 'T5 finished 1', 'T6 finished 3'],
  copilot: [...START, 'T4 finished 2', 'T6 finished 2'],
  opencode: [...START, 'T4 finished 2', 'T6 finished 2'],
  qwen: [...START, 'T4 finished 1', 'T5 finished 1', 'T6 finished 2'],
};

describe('recorded events', () => {
  for (const [agent, expected] of Object.entries(EXPECTED)) {
    scenario(`of ${agent} make one turn of each prompt, with all of its tools' files`, async (scene) => {
      const recording = fs.readFileSync(path.join(__dirname, 'fixtures', `${agent}.jsonl`), 'utf8');
      for (const [index, line] of recording.replaceAll('"/project', `"${scene.project}`).trim().split('\n').entries()) {
        const { event, payload } = JSON.parse(line);
        assert.equal(hook(scene, [agent, event], payload), undefined);
        if (/^(pretooluse|beforetool|tool\.execute\.before)$/i.test(event)) scene.write(`tool-${index}`, 'text');
      }
      const { turns, chats } = readHistory(scene.store);
      assert.deepEqual(
        turns.map(({ prompt, state, files }) => `${prompt.slice(0, 2)} ${state} ${files}`),
        expected,
      );
      assert.deepEqual(
        chats.map((chat) => chat.agent),
        [agent],
      );
      await prepareOperation(scene.store);
    });
  }
});
