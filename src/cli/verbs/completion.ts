import { TurnbackError } from '../../wording';
import { COMPLETION_SCRIPTS } from '../completion/scripts';
import type { Verb } from '../verb';

export const completionVerb: Verb = {
  usage: 'completion <shell>',
  summary: 'Print the script that lets bash, zsh or fish complete this command',
  examples: [
    'completion bash >> ~/.bashrc',
    'completion zsh >> ~/.zshrc',
    'completion fish > ~/.config/fish/completions/turnback.fish',
  ],
  raw: true,
  run(_call, _options, [shell = '']) {
    const script = COMPLETION_SCRIPTS.get(shell);
    if (script === undefined)
      throw new TurnbackError(
        'usage',
        `There is no script for "${shell}". Name one of ${[...COMPLETION_SCRIPTS.keys()].join(', ')}.`,
      );
    return { json: {}, lines: [script] };
  },
};
