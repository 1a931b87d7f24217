// Git's C-style quoting of paths  in patches and in text output.
import { fromByteKey, toByteKey } from '../../system/paths';

const LETTERS = 'abtnvfr"\\';
const ESCAPED = '\x07\b\t\n\v\f\r"\\';
/** Control characters, the quote and the backslash. */
const NEEDS_ESCAPE = /[^ -~\x80-\xff]|["\\]/g;

/** As git prints it with `core.quotePath=false`, with one character for each byte. */
export function quotePath(path: string): string {
  const bytes = toByteKey(path);
  const escaped = bytes.replace(
    NEEDS_ESCAPE,
    (byte) => `\\${LETTERS[ESCAPED.indexOf(byte)] ?? byte.charCodeAt(0).toString(8).padStart(3, '0')}`,
  );
  return escaped === bytes ? bytes : `"${escaped}"`;
}

/** Reads a path that git printed with `core.quotePath=true`, which is ASCII whatever bytes the name has. */
export function unquotePath(text: string): string {
  if (!text.startsWith('"')) return text;
  const unescape = (_: string, code: string): string =>
    ESCAPED[LETTERS.indexOf(code)] ?? String.fromCharCode(parseInt(code, 8));
  return fromByteKey(text.slice(1, -1).replace(/\\([0-7]{3}|.)/g, unescape));
}
