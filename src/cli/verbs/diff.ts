import { finished } from 'node:stream/promises';
import { changesOf, streamChanges, type Note } from '../../app';
import { addReadingOptions, scopeToRead, type ReadingOptions } from '../against';
import { wholeNumber } from '../arguments';
import { statLines } from '../diff-stat';
import { patchForReading } from '../patch-text';
import { noteLines } from '../reports';
import { stylesFor } from '../terminal';
import type { Verb } from '../verb';

export const diffVerb: Verb<ReadingOptions & { unified?: number; stat?: boolean }> = {
  usage: 'diff [paths...]',
  summary: 'Print the changes as a patch that git apply takes',
  examples: [
    'diff src/parser.ts',
    'diff --unreviewed --stat',
    'diff --since 3 > since-3.patch',
    'diff --against ../attempt:2',
  ],
  raw: true,
  pages: true,
  options(command) {
    addReadingOptions(command);
    command
      .option('--stat', 'only how much each file changed')
      .option(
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
    if (options.stat) {
      const { files, notes } = await changesOf(input);
      tell(notes.filter((note) => note.kind === 'checkout-moved' && note.hidden > 0));
      return { json: {}, lines: statLines(styles, files, process.stdout.columns || 80) };
    }
    const readable = process.stdout.isTTY || styles.isColorSupported;
    const notes = await call.page(async (screen) => {
      const output = readable ? patchForReading(styles, screen) : screen;
      const found = await streamChanges({ ...input, readable, context: options.unified }, output);
      if (readable) await finished(output.end());
      return found;
    });
    tell(notes);
    return undefined;
  },
};

/** On standard error, which keeps them out of a saved patch. */
function tell(notes: Note[]): void {
  for (const line of noteLines(stylesFor(process.stderr), notes)) console.error(line);
}
