// The one write in a folder that is no operation. It only appends, so it replaces no byte and needs no undo.
import fs from 'node:fs';
import path from 'node:path';
import { readText } from '../files';
import { clearFailure } from '../store/status';
import type { Store } from '../store/store';
import { Disk } from './disk';

/** Lifts every rule and limit from a path, by a line in the folder's `.turnbackignore`. */
export function includePath(store: Store, file: string): void {
  const ignoreFile = path.join(store.folder, '.turnbackignore');
  const literal = file.replace(/[\\*?[\] ]/g, '\\$&').replace(/[\r\n]/g, '?');
  const line = `!/${literal}${new Disk(store.folder).kindOf(file) === 'directory' ? '/' : ''}`;
  const text = readText(ignoreFile) ?? '';
  const lineEnd = text.includes('\r\n') ? '\r\n' : '\n';
  const added = Buffer.from(`${/[^\n]$/.test(text) ? lineEnd : ''}${line}${lineEnd}`, 'utf16le');
  const mark = text === '' ? undefined : fs.readFileSync(ignoreFile).readUInt8();
  const bytes = mark === 0xff ? added : mark === 0xfe ? added.swap16() : added.toString('utf16le');
  if (text.trimEnd().split(/\r?\n/).at(-1) !== line) fs.appendFileSync(ignoreFile, bytes);
  clearFailure(store);
}
