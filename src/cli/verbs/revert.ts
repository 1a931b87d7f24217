import { addScopeOptions, countingNumber, scopeOf, type ScopeOptions } from '../arguments';
import { addOperationOptions, operate, type OperationOptions } from '../operation';
import type { Verb } from '../verb';

export const revertVerb: Verb<ScopeOptions & OperationOptions & { hunk?: number }> = {
  usage: 'revert [paths...]',
  summary: "Take back a turn's changes, and keep later edits",
  examples: ['revert --turn 2', 'revert src/parser.ts --hunk 1', 'revert --uncommitted notes.md'],
  options(command) {
    addScopeOptions(command);
    command.option(
      '--hunk <number>',
      'only this hunk of one file, counted from 1 in the diff without context',
      countingNumber,
    );
    addOperationOptions(command, { asks: true });
  },
  run(call, options, args) {
    const paths = args.map((path) => call.pathInFolder(path));
    return operate(call, { kind: 'revert', scope: scopeOf(options), paths, hunk: options.hunk }, options);
  },
};
