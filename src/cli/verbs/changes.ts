import { changesOf } from '../../app';
import { addScopeOptions, scopeOf, type ScopeOptions } from '../arguments';
import { changeLines } from '../change-list';
import { noteJson } from '../json';
import { noteLines } from '../reports';
import type { Verb } from '../verb';

export const changesVerb: Verb<ScopeOptions> = {
  usage: 'changes',
  summary: 'List the files that changed',
  examples: ['changes', 'changes --since 3', 'changes --uncommitted'],
  options: addScopeOptions,
  async run({ address, styles }, options) {
    const { files, notes } = await changesOf({ store: address, scope: scopeOf(options) });

    return {
      json: { files, notes: notes.map(noteJson) },
      lines: [...changeLines(styles, files), ...noteLines(styles, notes)],
    };
  },
};
