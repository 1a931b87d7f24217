import { currentTerminal, endManualTurn, MANUAL, readRecent, startManualTurn, takeCheckpoint } from '../../app';
import { some, TurnbackError } from '../../wording';
import { notEmpty } from '../arguments';
import { endedSentence, recordedReport } from '../reports';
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
    const terminal = currentTerminal(call.data.env);
    const started = await startManualTurn({ store: call.address, chat, prompt: message, terminal });
    return recordedReport(call.styles, started, `Turn ${started.entry.id} started.`);
  },
};

export const endVerb: Verb<{ chat?: string }> = {
  usage: 'end',
  summary: 'Close a running turn',
  examples: ['end'],
  options(command) {
    command.option('--chat <id>', `the chat whose turn to close (the default is ${MANUAL})`, notEmpty);
  },
  async run(call, { chat = MANUAL }) {
    const ended = await endManualTurn({ store: call.address, chat });
    if (ended) return recordedReport(call.styles, ended, endedSentence(ended.entry));
    const running = readRecent(call.store).running.map((other) => other.chat);
    const hint = running.length > 0 ? ` One is running in ${some(running)}: name it with --chat.` : '';
    throw new TurnbackError('not-found', `No turn is running in the chat "${chat}".${hint}`);
  },
};

export const checkpointVerb: Verb<{ message?: string }> = {
  usage: 'checkpoint',
  summary: 'Record the folder as it is now',
  examples: ['checkpoint -m "Tests pass"'],
  options(command) {
    command.option('-m, --message <name>', 'a name; a named checkpoint is never pruned');
  },
  async run(call, { message }) {
    const recorded = await takeCheckpoint({ store: call.address, name: message });
    const { id } = recorded.entry;
    return recordedReport(
      call.styles,
      recorded,
      `Checkpoint ${id} taken. Come back to it with: turnback restore ${id}`,
    );
  },
};
