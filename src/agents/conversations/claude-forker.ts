import { randomUUID } from 'node:crypto';
import type { Turn } from '../../checkpoints';
import { runProgram } from '../../system/programs';
import { requireAgentCommand } from '../setup/discovery';
import { messageNotFound, transcriptRows, type Forker } from './forker';

export const claudeForker: Forker = {
  async fork(data, { turn, title, cwd }) {
    const lastKept = await rowBefore(turn);
    if (lastKept === undefined) return undefined;
    const chat = randomUUID();
    // Only print mode forks at a message, and it saves the fork once it is given something to do. Naming the chat is
    // the one thing that calls no model. By its transcript's path, a chat is found from any directory.
    const source = `--resume=${turn.details?.transcript ?? turn.chat}`;
    const args = [
      '-p',
      source,
      '--fork-session',
      `--resume-session-at=${lastKept}`,
      `--session-id=${chat}`,
      '--tools=',
    ];
    await runProgram({ command: requireAgentCommand(data, 'claude'), args, cwd }, data.env, {
      input: `/rename ${title}`,
    });
    return chat;
  },
  openArguments: ({ chat, prompt }) => [
    ...(chat === undefined ? [] : [`--resume=${chat}`]),
    // A lone word such as "update" would be taken for a subcommand, even after the dashes.
    ...(prompt === undefined ? [] : ['--', /\s/.test(prompt) ? prompt : `${prompt} `]),
  ],
};

async function rowBefore(turn: Turn): Promise<string | undefined> {
  let hasEarlierPrompt = false;
  for await (const row of transcriptRows(turn)) {
    if (row.text('type') !== 'user' || row.flag('isSidechain')) continue;
    if (turn.promptId !== undefined && row.text('promptId') === turn.promptId) {
      return hasEarlierPrompt ? row.text('parentUuid') : undefined;
    }
    hasEarlierPrompt = true;
  }
  throw messageNotFound(turn);
}
