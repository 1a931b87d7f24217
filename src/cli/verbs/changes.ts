import { changesOf, type FileChange } from '../../app';
import { count } from '../../wording';
import { addScopeOptions, scopeOf, type ScopeOptions } from '../arguments';
import { noteJson } from '../json';
import { noteLines } from '../reports';
import { columns, printable, type Styles } from '../terminal';
import type { Verb } from '../verb';

const COLOURS = { added: 'green', modified: 'yellow', deleted: 'red', renamed: 'cyan' } as const;

export const changesVerb: Verb<ScopeOptions> = {
  usage: 'changes',
  summary: 'List the files that changed',
  examples: ['changes', 'changes --since 3', 'changes --uncommitted'],
  options: addScopeOptions,
  async run({ address, styles }, options) {
    const { files, notes } = await changesOf({ store: address, scope: scopeOf(options) });
    const sum = (side: 'added' | 'removed'): number => files.reduce((total, file) => total + file[side], 0);
    const summary =
      files.length === 0
        ? 'No changes.'
        : `${styles.bold(`${count(files.length, 'file')} changed`)} ${lineCounts(styles, sum('added'), sum('removed'))}`;
    return {
      json: { files, notes: notes.map(noteJson) },
      lines: [...columns(files.map((file) => cells(styles, file))), summary, ...noteLines(styles, notes)],
    };
  },
};

function cells(styles: Styles, file: FileChange): string[] {
  const { status, path, from, modes } = file;
  const marks = [
    modes && `mode ${modes[0]} → ${modes[1]}`,
    file.wholeFile && 'whole file',
    file.editedLater && 'edited later',
    file.reverted && 'reverted',
    file.outside && 'outside checkpoint',
  ];
  return [
    `  ${styles[COLOURS[status]](status.charAt(0).toUpperCase())}`,
    printable(from === undefined ? path : `${from} → ${path}`),
    file.binary ? styles.dim('binary') : lineCounts(styles, file.added, file.removed),
    marks.some(Boolean) ? styles.magenta(marks.filter(Boolean).join(', ')) : '',
  ];
}

function lineCounts(styles: Styles, added: number, removed: number): string {
  return `${styles.green(`+${added}`)} ${styles.red(`−${removed}`)}`;
}
