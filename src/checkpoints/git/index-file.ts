// Git's index format (gitformat-index), versions 2 to 4. Reading it in place is many times faster than `ls-files`.
import { createHash } from 'node:crypto';
import { digest } from '../files';
import { fromByteKey, toByteKey } from '../paths';
import { gitModeOf, type Stamp } from './stamp';

export interface IndexEntry {
  path: string;
  oid: string;
  stamp: Stamp;
}

const STAMP_BYTES = 40;
const EXTENDED = 0x4000;
/** Assume-unchanged, extended (skip-worktree or intent-to-add) and the merge stage. */
const SPECIAL_FLAGS = 0xf000;

export class IndexFile {
  private constructor(
    private readonly bytes: Buffer,
    private readonly oidBytes: number,
    /** Byte keys, in order. */
    private readonly keys: string[],
    private readonly offsets: number[],
  ) {}

  /** An index that knows only names. */
  static of(paths: string[]): IndexFile {
    return new IndexFile(Buffer.alloc(0), 0, paths.map(toByteKey).sort(), []);
  }

  /** Undefined for an index that is damaged, split in two files or of an unknown version. */
  static parse(bytes: Buffer, oidBytes = 20): IndexFile | undefined {
    const text = bytes.toString('latin1');
    if (!text.startsWith('DIRC') || bytes.length < 12 + oidBytes) return undefined;
    const version = bytes.readUInt32BE(4);
    if (version < 2 || version > 4) return undefined;
    const keys: string[] = [];
    const offsets: number[] = [];
    let at = 12;
    let key = '';
    for (let left = bytes.readUInt32BE(8); left > 0; left--) {
      let name = at + STAMP_BYTES + oidBytes + 2;
      if (name > bytes.length) return undefined;
      if ((text.charCodeAt(name - 2) << 8) & EXTENDED) name += 2;
      let shared = '';
      if (version === 4) {
        let dropped = text.charCodeAt(name) & 0x7f;
        while (text.charCodeAt(name++) & 0x80) dropped = ((dropped + 1) << 7) | (text.charCodeAt(name) & 0x7f);
        shared = key.slice(0, key.length - dropped);
      }
      const end = text.indexOf('\0', name);
      if (end === -1) return undefined;
      keys.push((key = shared + text.slice(name, end)));
      offsets.push(at);
      at = version === 4 ? end + 1 : at + ((end - at + 8) & ~7);
    }
    for (; at + 8 <= bytes.length - oidBytes; at += 8 + bytes.readUInt32BE(at + 4)) {
      if (text.startsWith('link', at)) return undefined;
    }
    return new IndexFile(bytes, oidBytes, keys, offsets);
  }

  /** Changes when a path joins or leaves. */
  pathsDigest(): string {
    return digest(this.keys.join('\0'));
  }

  /** The names directly inside a folder. That of a folder ends in a slash. */
  namesIn(folder: string): Set<string> {
    const prefix = folder === '' ? '' : `${toByteKey(folder)}/`;
    const names = new Set<string>();
    for (let i = this.firstFrom(prefix), key; (key = this.keys[i])?.startsWith(prefix);) {
      const slash = key.indexOf('/', prefix.length);
      names.add(fromByteKey(key.slice(prefix.length, slash === -1 ? undefined : slash + 1)));
      // "0" is the character after the slash.
      i = slash === -1 ? i + 1 : this.firstFrom(`${key.slice(0, slash)}0`);
    }
    return names;
  }

  /** Undefined also for an entry that git does not compare with the disk in the ordinary way. */
  plainEntry(path: string): IndexEntry | undefined {
    const key = toByteKey(path);
    const i = this.firstFrom(key);
    return this.keys[i] === key ? this.entryAt(i, path) : undefined;
  }

  plainEntries(folder = ''): IndexEntry[] {
    const key = toByteKey(folder);
    const [start, end] = folder === '' ? [0, this.keys.length] : [this.firstFrom(`${key}/`), this.firstFrom(`${key}0`)];
    const entries = [];
    for (let i = start; i < end; i++) {
      const entry = this.entryAt(i, fromByteKey(this.keys[i] ?? ''));
      if (entry) entries.push(entry);
    }
    return entries;
  }

  private entryAt(i: number, path: string): IndexEntry | undefined {
    const at = this.offsets[i];
    if (at === undefined) return undefined;
    const flags = at + STAMP_BYTES + this.oidBytes;
    if (this.bytes.readUInt16BE(flags) & SPECIAL_FLAGS) return undefined;
    const word = (n: number): number => this.bytes.readUInt32BE(at + 4 * n);
    const stamp: Stamp = [word(0), word(1), word(2), word(3), word(4), word(5), word(6), word(7), word(8), word(9)];
    return { path, oid: this.bytes.toString('hex', at + STAMP_BYTES, flags), stamp };
  }

  private firstFrom(key: string): number {
    let [low, high] = [0, this.keys.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.keys[middle] ?? '') < key) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}

export function serializeIndex(entries: IndexEntry[]): Buffer {
  const rows = entries.map((entry) => ({ key: toByteKey(entry.path), entry })).sort((a, b) => (a.key < b.key ? -1 : 1));
  const rowBytes = (key: string): number => (STAMP_BYTES + 22 + key.length + 8) & ~7;
  const bytes = Buffer.alloc(rows.reduce((size, row) => size + rowBytes(row.key), 12 + 20));
  const view = new DataView(bytes.buffer, bytes.byteOffset);
  bytes.write('DIRC');
  view.setUint32(4, 2);
  view.setUint32(8, rows.length);
  let at = 12;
  for (const { key, entry } of rows) {
    for (let n = 0; n < 10; n++) view.setUint32(at + 4 * n, n === 6 ? gitModeOf(entry.stamp) : (entry.stamp[n] ?? 0));
    bytes.write(entry.oid, at + STAMP_BYTES, 'hex');
    view.setUint16(at + STAMP_BYTES + 20, Math.min(key.length, 0xfff));
    bytes.write(key, at + STAMP_BYTES + 22, 'latin1');
    at += rowBytes(key);
  }
  createHash('sha1').update(bytes.subarray(0, at)).digest().copy(bytes, at);
  return bytes;
}
