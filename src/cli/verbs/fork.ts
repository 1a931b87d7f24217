import path from 'node:path';
import { forkChat } from '../../app';
import { notEmpty, turnRefOf } from '../arguments';
import { addOpenOption, type OpenOptions } from '../conversation';
import { resultReport, writing } from '../operation';
import type { Verb } from '../verb';

export const forkVerb: Verb<OpenOptions & { to?: string }> = {
  usage: 'fork <turn>',
  summary: 'Open a new chat that holds the turns before this one; the original and its files stay as they are',
  examples: ['fork 3', 'fork 3 --to ../other-approach'],
  options(command) {
    command.option('--to <dir>', "work in a new folder, made from that turn's checkpoint", notEmpty);
    addOpenOption(command);
  },
  async run(call, options, [turn]) {
    const to = options.to === undefined ? undefined : path.resolve(call.directory, options.to);
    const input = { store: call.address, turn: turnRefOf(turn), to };
    return resultReport(call, await writing((controls) => forkChat(input, controls)), options);
  },
};
