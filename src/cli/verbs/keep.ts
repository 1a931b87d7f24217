import { keepChanges } from '../../app';
import { count } from '../../wording';
import { countingNumbers } from '../arguments';
import { printable } from '../terminal';
import type { Verb } from '../verb';

export const keepVerb: Verb<{ hunk?: number[] }> = {
  usage: 'keep [paths...]',
  summary: 'Accept unreviewed changes',
  examples: ['keep', 'keep src/parser.ts', 'keep src/parser.ts --hunk 1'],
  options(command) {
    command.option(
      '--hunk <number>',
      'only this hunk of one file, counted from 1 in the unreviewed diff without context; may be repeated',
      countingNumbers,
    );
  },
  async run(call, { hunk: hunks }, args) {
    const paths = args.map((path) => call.pathInFolder(path));
    const { moves, left } = await keepChanges({ store: call.address, scope: { kind: 'unreviewed' }, paths, hunks });
    const kept = moves.map(({ path }) => path);
    const files = kept.length === 1 ? printable(kept.join()) : count(kept.length, 'file');
    const done = `Kept ${hunks ? `${count(new Set(hunks).size, 'hunk')} of ${files}` : files}.`;
    const rest = left === 0 ? 'Nothing is left to review.' : `${count(left, 'file')} left to review.`;
    return { json: { kept, unreviewed: left }, lines: [kept.length > 0 ? `${done} ${rest}` : rest] };
  },
};
