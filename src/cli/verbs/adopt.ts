import path from 'node:path';
import { adoptHistory, historyToAdopt } from '../../app';
import { count } from '../../wording';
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
    const earlier = historyToAdopt(
      call.store,
      oldPath === undefined ? undefined : path.resolve(call.directory, oldPath),
    );
    const { turns } = await adoptHistory({ store: call.address, earlier: earlier.address });
    return {
      json: { from: earlier.folder, turns },
      lines: [`Adopted ${count(turns, 'turn')} from ${printable(earlier.folder)}.`],
    };
  },
};
