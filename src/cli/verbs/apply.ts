import { findAttempt, lastWorkIn } from '../../app';
import { MARKER_LABELS } from '../../wording';
import {
  addMergeOptions,
  addScopeOptions,
  notEmpty,
  scopeOf,
  type MergeOptions,
  type ScopeOptions,
} from '../arguments';
import { addOperationOptions, operate, type OperationOptions } from '../operation';
import type { Verb } from '../verb';

export const applyVerb: Verb<ScopeOptions & OperationOptions & MergeOptions & { from?: string }> = {
  usage: 'apply [paths...]',
  summary: "Merge a turn's changes onto this folder: a reverted one, or one from another worktree",
  examples: ['apply --turn 2', 'apply --from ../attempt --since 1', 'apply src --from fix-parser --turn 3.2'],
  options(command) {
    command.option(
      '--from <folder>',
      'a worktree or fork, by its path or its branch, also one that was removed',
      notEmpty,
    );
    addScopeOptions(command);
    addMergeOptions(command);
    addOperationOptions(command, { asks: true });
  },
  run(call, options, args) {
    const source = options.from === undefined ? call.store : findAttempt(call.store, options.from, call.directory);
    const paths = args.map((path) => call.pathInFolder(path));
    const scope = scopeOf(options, lastWorkIn(source));
    return operate(
      call,
      {
        kind: 'apply',
        scope,
        from: source.id,
        paths,
        hunk: options.hunk,
        markers: options.markers ? MARKER_LABELS.apply : undefined,
      },
      options,
    );
  },
};
