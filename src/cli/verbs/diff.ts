import readline from 'node:readline';
import { PassThrough } from 'node:stream';
import { streamChanges } from '../../app';
import { addReadingOptions, scopeToRead, type ReadingOptions } from '../against';
import { noteLines } from '../reports';
import { printable, stylesFor, type Styles } from '../terminal';
import type { Verb } from '../verb';

export const diffVerb: Verb<ReadingOptions> = {
  usage: 'diff [paths...]',
  summary: 'Print the changes as a patch that git apply takes',
  examples: ['diff src/parser.ts', 'diff --since 3 > since-3.patch', 'diff --against ../attempt:2'],
  raw: true,
  options: addReadingOptions,
  async run(call, options, args) {
    const { isTTY } = process.stdout;
    const output = isTTY ? forReading(call.styles) : process.stdout;
    const paths = args.map((path) => call.pathInFolder(path));
    const notes = await streamChanges(
      { store: call.address, scope: scopeToRead(call, options), paths, readable: isTTY },
      output,
    );
    for (const line of noteLines(stylesFor(process.stderr), notes)) console.error(line);
    return undefined;
  },
};

/** Colours the patch, and escapes control characters so that a file cannot drive the terminal. */
function forReading(styles: Styles): PassThrough {
  const input = new PassThrough();
  readline.createInterface({ input, crlfDelay: Infinity }).on('line', (line) => {
    const style = /^(diff |--- |\+\+\+ )/.test(line)
      ? styles.bold
      : ({ '+': styles.green, '-': styles.red, '@': styles.cyan }[line.charAt(0)] ?? String);
    console.log(style(line.split('\t').map(printable).join('\t')));
  });
  return input;
}
