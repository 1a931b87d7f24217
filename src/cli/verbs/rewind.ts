import { redoRewind } from '../../agents';
import { TurnbackError } from '../../checkpoints';
import { turnRefOf } from '../arguments';
import { addOpenOption, openBranch, planRewind, rewind, type OpenOptions } from '../conversation';
import {
  addOperationOptions,
  applyOptionsOf,
  confirmPlan,
  namingFlags,
  planReport,
  writing,
  type OperationOptions,
} from '../operation';
import type { Verb } from '../verb';

export const rewindVerb: Verb<OperationOptions & OpenOptions & { redo?: boolean }> = {
  usage: 'rewind [turn]',
  summary: 'Put the files and the conversation back to before a turn',
  examples: ['rewind 3', 'rewind --redo'],
  options(command) {
    command.option('--redo', 'bring back the files and the conversation from before the latest rewind');
    addOperationOptions(command, { asks: true });
    addOpenOption(command);
  },
  async run(call, options, [argument]) {
    if ((argument === undefined) !== (options.redo === true) || (options.redo && options.dryRun)) {
      throw new TurnbackError('usage', 'Name a turn, or give --redo with no turn and no --dry-run.');
    }
    if (options.redo) {
      const original = await namingFlags('undo', () =>
        writing((watch) => redoRewind(call.store, { ...applyOptionsOf(options), ...watch })),
      );
      return openBranch(call, original, options);
    }
    const turn = turnRefOf(argument);
    if (options.dryRun) return planReport(call, await planRewind(call, turn, options), 'planned');
    const confirmed = options.yes ? undefined : await planRewind(call, turn, options);
    if (confirmed?.files.length) await confirmPlan(call, confirmed);
    return rewind(call, turn, options, { confirmed });
  },
};
