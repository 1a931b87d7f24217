import path from 'node:path';
import { Option } from 'commander';
import { notEmpty, turnRefOf } from '../arguments';
import {
  addOperationOptions,
  addRestoreOptions,
  operate,
  type OperationOptions,
  type RestoreOptions,
} from '../operation';
import type { Verb } from '../verb';

export const restoreVerb: Verb<OperationOptions & RestoreOptions & { to?: string }> = {
  usage: 'restore <turn>',
  summary: 'Put the folder back to before a turn',
  examples: ['restore last', 'restore 3 --keep-mine', 'restore 3 --to ../before-3'],
  options(command) {
    addRestoreOptions(command);
    command.addOption(
      new Option('--to <dir>', 'write the checkpoint into a new folder instead')
        .argParser(notEmpty)
        .conflicts('keepMine'),
    );
    addOperationOptions(command, { asks: true });
  },
  run(call, options, [argument]) {
    const turn = turnRefOf(argument);
    const { keepMine, exact, to } = options;
    if (to === undefined) return operate(call, { kind: 'restore', turn, keepMine, exact }, options);
    return operate(call, { kind: 'restore-to', turn, directory: path.resolve(call.directory, to) }, options);
  },
};
