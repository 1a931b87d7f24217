import { changesOf } from '../../app';
import { addReadingOptions, scopeToRead, type ReadingOptions } from '../against';
import { changeLines } from '../change-list';
import { noteJson } from '../json';
import { noteLines } from '../reports';
import type { Verb } from '../verb';

export const changesVerb: Verb<ReadingOptions> = {
  usage: 'changes',
  summary: 'List the files that changed',
  examples: ['changes', 'changes --since 3', 'changes --uncommitted'],
  options: addReadingOptions,
  async run(call, options) {
    const { address, styles } = call;
    const { files, notes } = await changesOf({ store: address, scope: scopeToRead(call, options) });

    return {
      json: { files, notes: notes.map(noteJson) },
      lines: [...changeLines(styles, files), ...noteLines(styles, notes)],
    };
  },
};
