import assert from 'node:assert/strict';
import { commentOnLine } from '../ui/support/comments';
import { InstalledEditor } from '../ui/support/installed-editor';
import { withTrial } from './trial';

for (const agent of ['claude', 'codex'] as const)
  it(
    `the real ${agent} hears a comment that was made in the editor, once`,
    withTrial(agent, async (trial) => {
      await trial.connect();
      await trial.prompt('ALPHA', trial.edits('ALPHA'));
      const editor = new InstalledEditor();
      editor.sandbox.env.TURNBACK_HOME = trial.env.TURNBACK_HOME;
      try {
        const window = await editor.open({ folder: trial.project });
        await window.change('alpha.txt').click();
        await commentOnLine(window, 'hello', 'greet by name');
      } finally {
        await editor.close();
      }
      const [{ chat }] = (await trial.turnback('log')).turns;
      await trial.prompt('BRAVO', [], { chat });
      assert.match(trial.model.requestsFor('BRAVO')[0], /alpha\.txt:1\\n> hello\\nComment: greet by name/);
      assert.deepEqual((await trial.turnback('comment')).comments, []);
    }),
  );
