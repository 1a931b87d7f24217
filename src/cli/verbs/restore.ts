import path from 'node:path';
import { Option } from 'commander';
import { restoreTo } from '../../checkpoints';
import { notEmpty, turnRefOf } from '../arguments';
import { addOperationOptions, confirmPlan, operate, planReport, writing, type OperationOptions } from '../operation';
import type { Verb } from '../verb';

export const restoreVerb: Verb<OperationOptions & { keepMine?: boolean; exact?: boolean; to?: string }> = {
  usage: 'restore <turn>',
  summary: 'Put the folder back to before a turn',
  examples: ['restore last', 'restore 3 --keep-mine', 'restore 3 --to ../before-3'],
  options(command) {
    command
      .option('--keep-mine', "revert only that chat's turns from there on")
      .option('--exact', 'also take back what was committed or pulled meanwhile')
      .addOption(
        new Option('--to <dir>', 'write the checkpoint into a new folder instead')
          .argParser(notEmpty)
          .conflicts('keepMine'),
      );
    addOperationOptions(command, { asks: true });
  },
  async run(call, options, [argument]) {
    const turn = turnRefOf(argument);
    const { keepMine, exact, to } = options;
    if (to === undefined) return operate(call, { kind: 'restore', turn, keepMine, exact }, options);
    const target = path.resolve(call.directory, to);
    if (options.dryRun || !options.yes) {
      const plan = await restoreTo(call.store, turn, target, { dryRun: true });
      if (options.dryRun) return planReport(call, plan, 'planned');
      await confirmPlan(call, plan);
    }
    return planReport(call, await writing((watch) => restoreTo(call.store, turn, target, watch)), 'done');
  },
};
