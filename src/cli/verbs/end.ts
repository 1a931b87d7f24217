import { endTurn, MANUAL, readRecent, some, TurnbackError } from '../../checkpoints';
import { notEmpty } from '../arguments';
import { afterRecording } from '../recorded';
import { endedSentence, turnReport } from '../reports';
import type { Verb } from '../verb';

export const endVerb: Verb<{ chat?: string }> = {
  usage: 'end',
  summary: 'Close a running turn',
  examples: ['end'],
  options(command) {
    command.option('--chat <id>', `the chat whose turn to close (the default is ${MANUAL})`, notEmpty);
  },
  async run(call, { chat = MANUAL }) {
    const turn = await endTurn(call.store, chat);
    if (turn) return turnReport(call.styles, turn, endedSentence(turn), await afterRecording(call, turn));
    const running = readRecent(call.store).running.map((other) => other.chat);
    const hint = running.length > 0 ? ` One is running in ${some(running)}: name it with --chat.` : '';
    throw new TurnbackError('not-found', `No turn is running in the chat "${chat}".${hint}`);
  },
};
