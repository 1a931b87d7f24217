import { keepChanges, piecesOf } from '../../app';
import { count, some } from '../../wording';
import { countingNumbers } from '../arguments';
import { patchOption, pickHunks, requireTerminal } from '../pick-hunks';
import { printable } from '../terminal';
import type { Verb } from '../verb';

export const keepVerb: Verb<{ hunk?: number[]; patch?: boolean }> = {
  usage: 'keep [paths...]',
  summary: 'Accept unreviewed changes',
  examples: ['keep', 'keep -p', 'keep src/parser.ts', 'keep src/parser.ts --hunk 1'],
  options(command) {
    command
      .addOption(patchOption())
      .option(
        '--hunk <number>',
        'only this hunk of one file, counted from 1 in the unreviewed diff without context; may be repeated',
        countingNumbers,
      );
  },
  async run(call, { hunk: hunks, patch }, args) {
    const paths = args.map((path) => call.pathInFolder(path));
    const input = { store: call.address, scope: { kind: 'unreviewed' } as const, paths };
    if (patch) requireTerminal(call);
    const shown = patch ? await pickHunks('Keep', await piecesOf(input)) : undefined;
    const { moves, stale, left } = await keepChanges({ ...input, hunks, files: shown });
    const kept = moves.map(({ path }) => path);
    const files = kept.length === 1 ? printable(kept.join()) : count(kept.length, 'file');
    const part = hunks ? `${count(new Set(hunks).size, 'hunk')} of ` : shown ? 'what you chose in ' : '';
    const done = `Kept ${part}${files}.`;
    const unkept = stale.length > 0 ? [`Not kept: ${printable(some(stale))} changed while you chose.`] : [];
    const rest = left === 0 ? 'Nothing is left to review.' : `${count(left, 'file')} left to review.`;
    return { json: { kept, unreviewed: left }, lines: [kept.length > 0 ? `${done} ${rest}` : rest, ...unkept] };
  },
};
