import { TurnbackError } from '../../wording';
import { turnRefOf } from '../arguments';
import { addOpenOption, type OpenOptions } from '../conversation';
import {
  addOperationOptions,
  addRestoreOptions,
  operate,
  perform,
  type OperationOptions,
  type RestoreOptions,
} from '../operation';
import type { Verb } from '../verb';

export const rewindVerb: Verb<OperationOptions & OpenOptions & RestoreOptions & { redo?: boolean }> = {
  usage: 'rewind [turn]',
  summary: 'Put the files and the conversation back to before a turn',
  examples: ['rewind 3', 'rewind --redo'],
  options(command) {
    command.option('--redo', 'bring back the files and the conversation from before the latest rewind');
    addRestoreOptions(command);
    addOperationOptions(command, { asks: true });
    addOpenOption(command);
  },
  run(call, options, [argument]) {
    if ((argument === undefined) !== (options.redo === true) || (options.redo && options.dryRun)) {
      throw new TurnbackError('usage', 'Name a turn, or give --redo with no turn and no --dry-run.');
    }
    if (options.redo) return perform(call, { kind: 'redo-rewind' }, options);
    const { keepMine, exact, withCommits } = options;
    return operate(call, { kind: 'rewind', turn: turnRefOf(argument), keepMine, exact, withCommits }, options);
  },
};
