import { finished } from 'node:stream/promises';
import { streamChanges } from '../../app';
import { addReadingOptions, scopeToRead, type ReadingOptions } from '../against';
import { wholeNumber } from '../arguments';
import { patchForReading } from '../patch-text';
import { noteLines } from '../reports';
import { stylesFor } from '../terminal';
import type { Verb } from '../verb';

export const diffVerb: Verb<ReadingOptions & { unified?: number }> = {
  usage: 'diff [paths...]',
  summary: 'Print the changes as a patch that git apply takes',
  examples: ['diff src/parser.ts', 'diff --since 3 > since-3.patch', 'diff --against ../attempt:2'],
  raw: true,
  pages: true,
  options(command) {
    addReadingOptions(command);
    command.option(
      '-U, --unified <lines>',
      'lines of context; with 0, each @@ is one hunk as --hunk counts them',
      wholeNumber,
    );
  },
  async run(call, options, args) {
    const { styles } = call;
    const input = {
      store: call.address,
      scope: scopeToRead(call, options),
      paths: args.map((path) => call.pathInFolder(path)),
    };
    const readable = process.stdout.isTTY || styles.isColorSupported;
    const notes = await call.page(async (screen) => {
      const output = readable ? patchForReading(styles, screen) : screen;
      const found = await streamChanges({ ...input, readable, context: options.unified }, output);
      if (readable) await finished(output.end());
      return found;
    });
    for (const line of noteLines(stylesFor(process.stderr), notes)) console.error(line);
    return undefined;
  },
};
