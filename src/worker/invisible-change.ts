import { decodeUtf16, encodingOf, type FileChange } from '../checkpoints';

export interface InvisibleChange {
  message: string;
  isWhitespace?: boolean;
}

const BYTE_ORDER_MARK = /^\xef\xbb\xbf/;

/** Says what changed, when a diff editor may show nothing. */
export function describeInvisibleChange(file: FileChange, old: Buffer, now: Buffer): InvisibleChange | undefined {
  if (file.status === 'deleted') return { message: 'The file was deleted' };
  if (old.equals(now)) {
    if (file.from) return { message: 'Renamed, with the same content' };
    if (file.modes) return { message: `Only the permissions changed: ${file.modes.join(' → ')}` };
    return old.length === 0 ? { message: 'An empty file was added' } : undefined;
  }
  const [before, after] = [asUtf8(old), asUtf8(now)];
  const areEqualWithout = (pattern: RegExp): boolean => before.replace(pattern, '') === after.replace(pattern, '');
  if (encodingOf(old) !== encodingOf(now) && areEqualWithout(BYTE_ORDER_MARK))
    return { message: `Only the encoding changed, to ${encodingOf(now)}` };
  if (areEqualWithout(/\r/g))
    return { message: `Only line endings changed, to ${after.includes('\r') ? 'CRLF' : 'LF'}` };
  if (areEqualWithout(BYTE_ORDER_MARK)) return { message: 'Only the byte-order mark changed' };
  return areEqualWithout(/[ \t\r]/g) ? { message: 'Only whitespace changed', isWhitespace: true } : undefined;
}

/** One character per byte, so that what is not valid UTF-8 still compares exactly. */
function asUtf8(bytes: Buffer): string {
  const text = decodeUtf16(bytes);
  return (text === undefined ? bytes : Buffer.from(text)).toString('latin1');
}
