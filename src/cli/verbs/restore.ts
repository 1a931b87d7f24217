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

export const restoreVerb: Verb<OperationOptions & RestoreOptions & { after?: boolean; to?: string }> = {
  usage: 'restore <turn>',
  summary: 'Put the folder back to before a turn or a step',
  examples: ['restore last', 'restore 3.20', 'restore 3 --keep-mine', 'restore 3 --to ../before-3'],
  options(command) {
    command.option('--after', 'to how the turn or step left it');
addRestoreOptions(command);
    command.addOption(
      new Option('--to <dir>', 'write the checkpoint into a new folder instead')
        .argParser(notEmpty)
        .conflicts('keepMine'),
    );
    addOperationOptions(command, { asks: true });
  },
  run(call, options, [argument]) {
    const turn = options.after ? { after: turnRefOf(argument) } : turnRefOf(argument);
    const { keepMine, exact, to } = options;
    if (to === undefined) return operate(call, { kind: 'restore', turn, keepMine, exact }, options);
    return operate(call, { kind: 'restore-to', turn, directory: path.resolve(call.directory, to) }, options);
  },
};
