import type { FileChange } from '../app';
import { count } from '../wording';
import { columns, printable, type Styles } from './terminal';

const COLOURS = { added: 'green', modified: 'yellow', deleted: 'red', renamed: 'cyan' } as const;

/** A line for each file, and their sum. */
export function changeLines(styles: Styles, files: FileChange[]): string[] {
  if (files.length === 0) return ['No changes.'];
  const sum = (side: 'added' | 'removed'): number => files.reduce((total, file) => total + file[side], 0);
  return [
    ...columns(files.map((file) => cells(styles, file))),
    `${styles.bold(`${count(files.length, 'file')} changed`)} ${lineCounts(styles, sum('added'), sum('removed'))}`,
  ];
}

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
