import assert from 'node:assert/strict';
import { scenario, type Scene } from '../support/scene';
import { programOnTerminal, type Exchange } from '../support/terminal';

const ODD_NAME = 'odd $(touch ran) "na:me"';

/** How each shell is set up, as the help says, and started. */
const SHELLS = {
  bash: [`echo 'PS1="ready> "' > ~/.bashrc; turnback completion bash >> ~/.bashrc`, 'bash --noprofile'],
  zsh: [
    `echo 'PS1="ready> "; autoload compinit; compinit -u' > ~/.zshrc; turnback completion zsh >> ~/.zshrc`,
    'zsh -d',
  ],
  fish: [
    `mkdir -p ~/.config/fish/completions ~/.local/share/fish/generated_completions; cd ~/.config/fish
    echo 'function fish_prompt; echo -n "ready> "; end; set fish_autosuggestion_enabled 0' > config.fish
    turnback completion fish > completions/turnback.fish`,
    'fish',
  ],
};

/** What is typed before Tab, and the arguments that the shell then passes. */
const CASES: [typed: string, passed: string[]][] = [
  ['bla', ['blame']],
  ['diff --unif', ['diff', '--unified']],
  ['diff --color=n', ['diff', '--color=never']],
  ['show op:', ['show', 'op:1']],
  ['diff --turn=l', ['diff', '--turn=last']],
  ['restore od', ['restore', ODD_NAME]],
  ['restore odd\\ ', ['restore', ODD_NAME]],
  ['cat 1 sp', ['cat', '1', 'sp ace.txt']],
  ['-C su', ['-C', 'sub']],
  ['connect claude gem', ['connect', 'claude', 'gemini']],
  ['undo sp', ['undo', 'sp']],
];

async function withHistory(s: Scene) {
  s.sh('mkdir sub; touch "sp ace.txt" summary');
  await s.turn(() => s.toolRuns('echo 1 > f', 'chat-one'), 'chat-one');
  await s.revert();
  s.json('checkpoint', '-m', ODD_NAME);
}

describe('completion', () => {
  scenario('offers what fits the place, newest first', async (s) => {
    await withHistory(s);
    const offered = (...words) =>
      s
        .run(['__complete', ...words])
        .stdout.trimEnd()
        .split('\n');
    assert.deepEqual(offered('-C', 'sub', 'revert', '--since', ''), [
      'words',
      `2\t${ODD_NAME}`,
      '1\ta prompt of chat-one',
      'last\tThe newest turn',
      `${ODD_NAME}\tCheckpoint 2`,
      'op:1\tRevert turn 1',
    ]);
    assert.deepEqual(offered('show', '1.'), ['words', '1.1\techo 1 > f']);
    assert.deepEqual(offered('log', '--chat', 'c'), ['words', 'chat-one\ta prompt of chat-one']);
    assert.deepEqual(offered('config', 'steps', 'f'), ['words', 'false']);
    assert.deepEqual(
      offered('help', 'undo').map((line) => line.split('\t')[0]),
      ['words', 'undo'],
    );
    assert.deepEqual(offered('diff', '--', '-'), ['files']);
    assert.deepEqual(offered('-C', s.home, 'show', ''), ['words']);
  });

  for (const [shell, [setUp, start]] of Object.entries(SHELLS))
    scenario(`works in ${shell}`, async (s) => {
      await withHistory(s);
      s.write(
        '../bin/turnback',
        `#!/bin/sh
        case $1 in completion | __complete) exec "${process.execPath}" "${s.cli}" "$@" ;; esac
        printf '%s\\t' "$@" >> "${s.root}/passed"; echo >> "${s.root}/passed"; echo noted`,
      );
      s.env.PATH = `${s.root}/bin:${s.env.PATH}`;
      s.sh(`chmod +x ../bin/turnback; ${setUp}`);
      const lines = [...CASES.map(([typed]) => `turnback ${typed}\t\r`), 'exit\r'];
      const typed = lines.map((keys, i): Exchange => [i === 0 ? 'ready>' : /noted[^]*ready>/, keys]);
      await programOnTerminal(s, start, { typed, env: { TERM: 'xterm' } });
      const passed = s.read('../passed').trimEnd().split('\n');
      assert.deepEqual(
        passed.map((line) => line.replace(/\/?\t?$/, '').split('\t')),
        CASES.map(([, words]) => words),
      );
      assert.equal(s.read('ran'), undefined);
    });
});
