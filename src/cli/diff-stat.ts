import type { FileChange } from '../app';
import { count } from '../wording';
import { printable, type Styles } from './terminal';

const NARROWEST_BAR = 10;

/** In the form of `git diff --stat`, but a long path is never cut. */
export function statLines(styles: Styles, files: FileChange[], width: number): string[] {
  if (files.length === 0) return [];
  const rows = files.map(({ path, from, added, removed, binary }) => ({
    name: printable(from === undefined ? path : `${from} => ${path}`),
    amount: binary ? 'Bin' : String(added + removed),
    added,
    removed,
  }));
  type Row = (typeof rows)[number];
  const most = (measure: (row: Row) => number): number => rows.reduce((top, row) => Math.max(top, measure(row)), 0);
  const amountWidth = most(({ amount }) => amount.length);
  const room = width - amountWidth - '  |  '.length - 1;
  const nameWidth = Math.min(
    most(({ name }) => name.length),
    room - NARROWEST_BAR,
  );
  const scale = Math.min(1, (room - nameWidth) / most(({ added, removed }) => added + removed));
  const bar = (sign: string, lines: number): string => sign.repeat(lines && Math.max(1, Math.floor(lines * scale)));
  const sum = (side: 'added' | 'removed'): number => rows.reduce((total, row) => total + row[side], 0);
  const totals = [
    `${count(rows.length, 'file')} changed`,
    sum('added') > 0 && `${count(sum('added'), 'insertion')}(+)`,
    sum('removed') > 0 && `${count(sum('removed'), 'deletion')}(-)`,
  ];
  return [
    ...rows.map(({ name, amount, added, removed }) =>
      ` ${name.padEnd(nameWidth)} | ${amount.padStart(amountWidth)} ${styles.green(bar('+', added))}${styles.red(bar('-', removed))}`.trimEnd(),
    ),
    ` ${totals.filter(Boolean).join(', ')}`,
  ];
}
