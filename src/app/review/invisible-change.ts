import type { FileChange } from '../../checkpoints';
import { asUtf8, encodingOf } from '../../system/text';

export type InvisibleChange =
  | { kind: 'deleted' | 'renamed' | 'empty-added' | 'byte-order-mark' | 'whitespace' }
  | { kind: 'permissions'; modes: [string, string] }
  | { kind: 'encoding' | 'line-ends'; to: string };

const BYTE_ORDER_MARK = /^\xef\xbb\xbf/;

/** Finds what changed, when a diff editor may show nothing. */
export function findInvisibleChange(file: FileChange, old: Buffer, now: Buffer): InvisibleChange | undefined {
  if (file.status === 'deleted') return { kind: 'deleted' };
  if (old.equals(now)) {
    if (file.from) return { kind: 'renamed' };
    if (file.modes) return { kind: 'permissions', modes: file.modes };
    return old.length === 0 ? { kind: 'empty-added' } : undefined;
  }
  // One character for each byte, so that what is not valid UTF-8 still compares exactly.
  const [before, after] = [asUtf8(old).toString('latin1'), asUtf8(now).toString('latin1')];
  const areEqualWithout = (pattern: RegExp): boolean => before.replace(pattern, '') === after.replace(pattern, '');
  if (encodingOf(old) !== encodingOf(now) && areEqualWithout(BYTE_ORDER_MARK))
    return { kind: 'encoding', to: encodingOf(now).toUpperCase() };
  if (areEqualWithout(/\r/g)) return { kind: 'line-ends', to: after.includes('\r') ? 'CRLF' : 'LF' };
  if (areEqualWithout(BYTE_ORDER_MARK)) return { kind: 'byte-order-mark' };
  return areEqualWithout(/[ \t\r]/g) ? { kind: 'whitespace' } : undefined;
}
