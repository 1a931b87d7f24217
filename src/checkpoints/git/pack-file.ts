// Writes git's pack and version 2 pack index formats (gitformat-pack): one file in place of thousands.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import zlib from 'node:zlib';
import crc32 from 'crc-32';
import { replaceFile, statOf } from '../../system/files';
import { paced } from '../../system/pacer';
import { withChecksum, words, type GitObject } from './object-format';

const TYPE_CODES = { tree: 2, blob: 3 };
const INDEX_MAGIC = 0xff744f63;
const UNCOMPRESSED = 'pack-raw-';

/** Node 20.15 and later have a native CRC, which is faster than the library's. */
function crcOf(bytes: Buffer, seed: number): number {
  const { crc32: native } = zlib as { crc32?: typeof crcOf };
  return native ? native(bytes, seed) : crc32.buf(bytes, seed) >>> 0;
}

/** The objects must come to less than 2 GB, which needs no 64-bit offsets. */
export async function writePack(
  objectsDirectory: string,
  objects: [string, GitObject][],
  { compressed }: { compressed: boolean },
): Promise<void> {
  const parts = [Buffer.from('PACK'), words([2, objects.length])];
  const rows: { oid: string; offset: number; crc: number }[] = [];
  let offset = 12;
  await paced(objects, ([oid, object]) => {
    const [header, body] = [entryHeader(object), deflate(object.bytes, compressed ? 1 : 0)];
    rows.push({ oid, offset, crc: crcOf(body, crcOf(header, 0)) });
    parts.push(header, body);
    offset += header.length + body.length;
  });
  const checksum = parts.reduce((hash, part) => hash.update(part), createHash('sha1')).digest();

  rows.sort((a, b) => (a.oid < b.oid ? -1 : 1));
  const fanOut = new Array<number>(256).fill(0);
  rows.forEach(({ oid }, i) => (fanOut[parseInt(oid.slice(0, 2), 16)] = i + 1));
  for (let i = 1; i < 256; i++) fanOut[i] ||= fanOut[i - 1] ?? 0;
  const index = withChecksum([
    words([INDEX_MAGIC, 2, ...fanOut]),
    Buffer.from(rows.map((row) => row.oid).join(''), 'hex'),
    words(rows.map((row) => row.crc)),
    words(rows.map((row) => row.offset)),
    checksum,
  ]);

  const base = path.join(objectsDirectory, 'pack', (compressed ? 'pack-' : UNCOMPRESSED) + checksum.toString('hex'));
  // Git finds a pack by its index, so that comes last.
  replaceFile(`${base}.pack`, [...parts, checksum]);
  replaceFile(`${base}.idx`, index);
}

/** Upkeep compresses such a pack later. */
export function isUncompressed(pack: string): boolean {
  return path.basename(pack).startsWith(UNCOMPRESSED);
}

/** Verifies the checksum at the end of a pack or its index. */
export async function hasTrueChecksum(file: string): Promise<boolean> {
  const size = Number(statOf(file)?.size ?? 0);
  if (size <= 20) return false;
  const hash = createHash('sha1');
  for await (const chunk of fs.createReadStream(file, { end: size - 21 })) hash.update(chunk as Buffer);
  return hash.digest().equals(Buffer.concat(await fs.createReadStream(file, { start: size - 20 }).toArray()));
}

/** Level 1 is the fastest that compresses, and a prompt is waiting. */
export function deflate(bytes: Buffer, level: 0 | 1 = 1): Buffer {
  // zlib clears its tables for each object, which takes longer than the work itself on a small or uncompressed one.
  const tables = level === 0 || bytes.length <= 1024 ? { windowBits: 10, memLevel: 3 } : {};
  return zlib.deflateSync(bytes, { level, chunkSize: bytes.length + 64, ...tables });
}

function entryHeader({ type, bytes }: GitObject): Buffer {
  const header = [];
  let byte = (TYPE_CODES[type] << 4) | (bytes.length & 0xf);
  for (let rest = bytes.length >>> 4; rest > 0; rest >>>= 7) {
    header.push(byte | 0x80);
    byte = rest & 0x7f;
  }
  return Buffer.from([...header, byte]);
}
