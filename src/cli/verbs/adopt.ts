import path from 'node:path';
import { adopt, count, earlierHistory, readHistory, storeAt, TurnbackError } from '../../checkpoints';
import { printable } from '../terminal';
import type { Verb } from '../verb';

export const adoptVerb: Verb = {
  usage: 'adopt [old-path]',
  summary: 'Take over the history of the folder that was here before, or of one that has moved here',
  examples: ['adopt', 'adopt /mnt/old-disk/project'],
  options(command) {
    command.addOption(command.createOption('-y, --yes').hideHelp());
  },
  async run(call, _, [oldPath]) {
    const { store } = call;
    const folder = oldPath === undefined ? store.folder : path.resolve(call.directory, oldPath);
    const named = storeAt(call.data, folder);
    const earlier = named.isRemoved ? named : earlierHistory(named);
    if (!earlier) {
      const hint =
        named.id === store.id ? 'If this folder has moved, name its old path.' : 'The folder there keeps its own.';
      throw new TurnbackError('not-found', `There is no earlier history at ${folder}. ${hint}`);
    }
    const turns = readHistory(earlier).turns.length;
    await adopt(store, earlier);
    return {
      json: { from: earlier.folder, turns },
      lines: [`Adopted ${count(turns, 'turn')} from ${printable(earlier.folder)}.`],
    };
  },
};
