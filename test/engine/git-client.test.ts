import assert from 'node:assert/strict';
import { askGit } from '../../src/checkpoints/git/client';
import { Git } from '../../src/checkpoints/git/git';
import { scenario } from '../support/scene';

describe('text from git', () => {
  scenario('keeps every byte of a name, whatever the config says', async (s) => {
    const forEachName = (action) =>
      String.raw`for f in $'new\nline' $'\xff' 'a "b" \c' ' é ' 'x -> y' '## z'; do ${action}; done`;
    s.sh(`${forEachName('echo 1 > "$f"')}; init; git config core.quotePath false; git config color.ui always`);
    const committed = s.files();
    s.sh(forEachName('echo 2 > "$f"'));
    const scope = { kind: 'uncommitted' };
    assert.deepEqual((await s.listed(scope)).sort(), [
      'M  é ',
      'M ## z',
      'M a "b" \\c',
      'M new\nline',
      'M x -> y',
      'M \udcff',
    ]);
    await s.revert({ scope });
    assert.deepEqual(s.files(), committed);
  });

  const failures = { 'kill -9 $$': 'git-failed', 'echo half; exit 1': 'git-failed', 'exec sleep 60': 'git-timeout' };
  for (const [script, kind] of Object.entries(failures)) {
    scenario(`is never taken from a git that ends with: ${script}`, async (s) => {
      s.sh(`printf '#!/bin/sh\\n%s\\n' '${script}' > git; chmod +x git`);
      const timeoutMs = kind === 'git-timeout' ? 200 : 60_000;
      const git = new Git({ program: s.path('git'), env: s.env, cwd: s.project, timeoutMs });
      await assert.rejects(askGit(git, ['status']), ({ fault }) => fault.kind === kind);
    });
  }
});
