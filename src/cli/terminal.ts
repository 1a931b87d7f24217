import { stripVTControlCharacters } from 'node:util';
import picocolors from 'picocolors';

export type Styles = ReturnType<typeof picocolors.createColors>;

/** Whether to use colour, if a flag has said so. */
let wantsColor: boolean | undefined;

export function chooseColor(choice: boolean | undefined): void {
  wantsColor = choice;
}

/** Colour is forced only on standard output, which is what a person pipes into a pager. */
export function stylesFor(stream: NodeJS.WriteStream): Styles {
  if (wantsColor === false || (wantsColor && stream === process.stdout)) return picocolors.createColors(wantsColor);
  // Given undefined, as `isTTY` is on a pipe, picocolors would decide by itself.
  return picocolors.createColors([stream.isTTY, !process.env.NO_COLOR, process.env.TERM !== 'dumb'].every(Boolean));
}

/** Shows control characters, direction overrides and stray bytes as escapes, so that a prompt or a name is only text. */
export function printable(text: string): string {
  return text.replace(/[\p{Cc}\p{Cs}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu, (character) => {
    const code = character.charCodeAt(0);
    if (character === '\n' || character === '\t' || character === '\r') return JSON.stringify(character).slice(1, -1);
    const isByte = code <= 0xff || (code >= 0xdc80 && code <= 0xdcff);
    return isByte ? `\\x${(code & 0xff).toString(16).padStart(2, '0')}` : `\\u${code.toString(16)}`;
  });
}

/** Pads each column but the last to its widest cell. One that is empty in every row takes no room. */
export function columns(rows: string[][]): string[] {
  const widthOf = (cell: string): number => stripVTControlCharacters(cell).length;
  const widths = rows.reduce<number[]>(
    (most, row) => [...row.map((cell, i) => Math.max(most[i] ?? 0, widthOf(cell))), ...most.slice(row.length)],
    [],
  );
  const pad = (cell: string, i: number): string =>
    cell + ' '.repeat(Math.max(0, Math.min(widths[i] ?? 0, 60) - widthOf(cell)));
  return rows.map((row) =>
    row
      .map(pad)
      .filter((_, i) => widths[i] !== 0)
      .join('  ')
      .trimEnd(),
  );
}

export function bytesText(bytes: number): string {
  const power = Math.min(3, Math.floor(Math.log10(Math.max(1, bytes)) / 3));
  return `${(bytes / 1000 ** power).toFixed(power > 1 ? 1 : 0)} ${['B', 'kB', 'MB', 'GB'][power] ?? ''}`;
}

/** One line that rewrites itself on a terminal. Elsewhere, and for quick work, there is none. */
export function progressLine(label: string): { report: (done: number, total: number) => void; clear: () => void } {
  let nextAt = Date.now() + 300;
  let shown = false;
  return {
    report(done, total) {
      if (!process.stderr.isTTY || Date.now() < nextAt) return;
      [nextAt, shown] = [Date.now() + 100, true];
      process.stderr.write(`\r${label} ${done} of ${total}`);
    },
    clear() {
      if (shown) process.stderr.write('\r\x1b[K');
    },
  };
}

/** In local time, to the minute. */
export function timeText(at: number): string {
  return new Date(at - new Date(at).getTimezoneOffset() * 60_000).toISOString().slice(0, 16).replace('T', ' ');
}
