import { blameOf, readHistory } from '../../app';
import { headline } from '../../system/text';
import { columns, printable } from '../terminal';
import type { Verb } from '../verb';

const PROMPT_WIDTH = 28;

export const blameVerb: Verb = {
  usage: 'blame <path>',
  summary: 'Show the turn that last wrote each line of a file',
  examples: ['blame src/parser.ts'],
  pages: true,
  async run(call, _, [argument = '']) {
    const { styles } = call;
    const lines = await blameOf({ store: call.address, path: call.pathInFolder(argument) });
    const prompts = new Map(readHistory(call.store).turns.map(({ id, prompt }) => [id, prompt]));
    const rows = lines.map(({ turn }, i) => [
      turn === undefined ? '' : styles.yellow(String(turn)),
      turn === undefined || turn === lines[i - 1]?.turn
        ? ''
        : styles.dim(printable(headline(prompts.get(turn) ?? '', PROMPT_WIDTH))),
      styles.dim(`${String(i + 1).padStart(String(lines.length).length)})`),
    ]);
    return {
      json: { lines: lines.map(({ turn = null }, i) => ({ line: i + 1, turn })) },
      lines: columns(rows).map((row, i) => `${row} ${lines[i]?.text.split('\t').map(printable).join('\t') ?? ''}`),
    };
  },
};
