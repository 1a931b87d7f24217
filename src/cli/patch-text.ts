// A patch for a person to read. Control characters are escaped, so that a file cannot drive the terminal.
import { Writable } from 'node:stream';
import { StringDecoder } from 'node:string_decoder';
import { printable, type Styles } from './terminal';

/** It passes each whole line on as it comes, and does not end `output`. */
export function patchForReading(styles: Styles, output: Writable): Writable {
  const decoder = new StringDecoder();
  const show = patchLineStyler(styles);
  let unfinished = '';
  return new Writable({
    write(chunk: Buffer, _, done) {
      const lines = decoder.write(chunk).split('\n');
      lines[0] = unfinished + (lines[0] ?? '');
      unfinished = lines.pop() ?? '';
      const text = lines.flatMap(show).map((line) => `${line}\n`);
      if (text.length === 0) done();
      else output.write(text.join(''), () => done());
    },
  });
}

export function patchLines(styles: Styles, patch: string): string[] {
  return patch.split('\n').slice(0, -1).flatMap(patchLineStyler(styles));
}

/** Takes a patch's lines in order, since a removed line may look like a header. */
function patchLineStyler(styles: Styles): (line: string) => string[] {
  let part: 'header' | 'hunks' | 'binary' = 'header';
  const safe = (text: string): string => text.split('\t').map(printable).join('\t');
  return (line) => {
    if (line.startsWith('diff --git ')) part = 'header';
    else if (line.startsWith('@@ ')) part = 'hunks';
    if (part === 'binary') return [];
    if (line === 'GIT binary patch') {
      part = 'binary';
      return [styles.dim('Not shown: it is binary, or too large to compare by line.')];
    }
    if (part === 'header') return [styles.bold(safe(line))];
    if (line.startsWith('@')) return [styles.cyan(safe(line))];
    const text = safe(line.replace(/\r$/, ''));
    const colour = { '+': styles.green, '-': styles.red }[line.charAt(0)];
    // Without the mark, a change of line ends would show two equal lines.
    return [colour ? colour(text) + (line.endsWith('\r') ? styles.dim('^M') : '') : text];
  };
}
