import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { Screen } from './screen';
import { withTrial, type Trial } from './trial';

/** The arguments that open each agent's terminal interface, less the prompt. */
const INTERACTIVE = {
  claude: [],
  codex: [],
  gemini: ['--yolo', '-i'],
  copilot: ['-i'],
  opencode: ['--prompt'],
  qwen: ['--yolo', '-i'],
  kilo: [],
  pi: [],
};

async function onScreen(trial: Trial, watch: (screen: Screen) => Promise<void>): Promise<void> {
  // Kilo would send a prompt from its command line before its interface can show a warning.
  const isTyped = trial.agent === 'kilo';
  const screen = await Screen.open(trial, [trial.agent, ...INTERACTIVE[trial.agent], ...(isTyped ? [] : ['ALPHA'])]);
  try {
    if (isTyped) {
      await screen.until(async () => /Ask anything/.test(await screen.text()));
      await screen.submit('ALPHA');
    }
    await watch(screen);
  } finally {
    await screen.close();
  }
}

for (const agent of Object.keys(INTERACTIVE) as (keyof typeof INTERACTIVE)[]) {
  describe(`the terminal interface of the real ${agent}`, () => {
    it(
      'shows that recording failed, and goes on',
      withTrial(agent, async (trial) => {
        await trial.connect();
        await trial.turnback('checkpoint');
        const stores = path.join(trial.env.TURNBACK_HOME, 'stores');
        fs.writeFileSync(path.join(stores, fs.readdirSync(stores)[0], 'format'), '999\n');
        trial.model.script('ALPHA', []);
        await onScreen(trial, async (screen) => {
          // opencode sometimes draws the prompt over the first line of its toast, which may wrap at any word.
          const warning =
            agent === 'opencode' || agent === 'kilo' ? /\b999,[^]*\bdoctor"/ : /Turnback could not record/;
          await screen.until(async () => warning.test(await screen.text()));
          await screen.until(() => trial.model.requestsFor('ALPHA').length > 0);
        });
      }),
    );

    if (['gemini', 'copilot', 'qwen'].includes(agent)) return;
    it(
      'ends the turn as interrupted on Esc',
      withTrial(agent, async (trial) => {
        await trial.connect();
        trial.model.script('ALPHA', [...trial.edits('ALPHA'), 'hang']);
        await onScreen(trial, async (screen) => {
          await screen.until(() => trial.model.requestsFor('ALPHA').length >= 3);
          await screen.until(async () => {
            await screen.press('Escape');
            return (await trial.turnback('log')).turns[0].state === 'interrupted';
          });
        });
        assert.equal((await trial.turnback('log')).turns[0].files, 2);
      }),
    );
  });
}
