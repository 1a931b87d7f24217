import path from 'node:path';
import { Option } from 'commander';
import { TurnbackError } from '../../wording';
import { notEmpty, turnRefOf } from '../arguments';
import {
  addOperationOptions,
  addRestoreOptions,
  operate,
  type OperationOptions,
  type RestoreOptions,
} from '../operation';
import { restoreInto } from '../restore-into';
import type { Verb } from '../verb';

export const restoreVerb: Verb<OperationOptions & RestoreOptions & { after?: boolean; to?: string }> = {
  usage: 'restore [turn]',
  summary: 'Put the folder back to before a turn or a step',
  examples: [
    'restore last',
    'restore 3.20',
    'restore 3 --keep-mine',
    'restore 3 --to ../before-3',
    '-C ~/deleted restore --to ~/recovered',
  ],
  options(command) {
    command.option('--after', 'to how the turn or step left it');
    addRestoreOptions(command);
    command.addOption(
      new Option('--to <dir>', 'write it into a new folder instead; with no turn, as last recorded')
        .argParser(notEmpty)
        .conflicts('keepMine'),
    );
    addOperationOptions(command, { asks: true });
  },
  run(call, options, [argument]) {
    const { after, keepMine, exact, withCommits, to } = options;
    const named = argument === undefined ? undefined : turnRefOf(argument);
    if (to !== undefined) return restoreInto(call, path.resolve(call.directory, to), named, options);
    if (named === undefined) throw new TurnbackError('usage', 'Name the turn to go back to, such as last.');
    return operate(
      call,
      { kind: 'restore', turn: after ? { after: named } : named, keepMine, exact, withCommits },
      options,
    );
  },
};
