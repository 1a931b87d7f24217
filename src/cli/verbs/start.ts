import { MANUAL, startTurn } from '../../checkpoints';
import { notEmpty } from '../arguments';
import { afterRecording, manualOrigin } from '../recorded';
import { turnReport } from '../reports';
import type { Verb } from '../verb';

export const startVerb: Verb<{ chat?: string; message?: string }> = {
  usage: 'start',
  summary: 'Open a turn by hand',
  examples: ['start -m "Rename the parser"'],
  options(command) {
    command
      .option('--chat <id>', `the chat that it belongs to (the default is ${MANUAL})`, notEmpty)
      .option('-m, --message <text>', 'its prompt');
  },
  async run(call, { chat = MANUAL, message = '' }) {
    const turn = await startTurn(call.store, manualOrigin(call, chat, message));
    return turnReport(call.styles, turn, `Turn ${turn.id} started.`, await afterRecording(call, turn));
  },
};
