import { addOperationOptions, operate, type OperationOptions } from '../operation';
import type { Verb } from '../verb';

export const undoVerb: Verb<OperationOptions> = {
  usage: 'undo',
  summary: 'Take back the latest revert, restore or redo',
  examples: ['undo', 'undo --skip-conflicts'],
  options: (command) => addOperationOptions(command, { asks: false }),
  run: (call, options) => operate(call, { kind: 'undo' }, { ...options, yes: true }),
};

export const redoVerb: Verb<OperationOptions> = {
  usage: 'redo',
  summary: 'Take back the latest undo',
  examples: ['redo', 'redo --skip-conflicts'],
  options: (command) => addOperationOptions(command, { asks: false }),
  run: (call, options) => operate(call, { kind: 'redo' }, { ...options, yes: true }),
};
