import type fs from 'node:fs';
import { readBytes } from './files';
import { decodePath } from './paths';

/** Text as editors save it: UTF-8 or UTF-16, with or without a byte-order mark. */
export function readText(file: fs.PathLike): string | undefined {
  const bytes = readBytes(file);
  return bytes && (decodeUtf16(bytes) ?? decodePath(bytes).replace(/^\ufeff/, ''));
}

/** By the byte-order mark. */
export function encodingOf(bytes: Buffer): 'UTF-8' | 'UTF-16LE' | 'UTF-16BE' {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return 'UTF-16LE';
  return bytes[0] === 0xfe && bytes[1] === 0xff && bytes.length % 2 === 0 ? 'UTF-16BE' : 'UTF-8';
}

/** Without its byte-order mark. Undefined for any other encoding. */
export function decodeUtf16(bytes: Buffer): string | undefined {
  const encoding = encodingOf(bytes);
  if (encoding === 'UTF-8') return undefined;
  return (encoding === 'UTF-16BE' ? Buffer.from(bytes).swap16() : bytes).toString('utf16le', 2);
}

/** The first line of a text, cut to fit in a sentence. */
export function headline(text: string, width = 60): string {
  const line = Array.from(
    text
      .trim()
      .split(/[\r\n]/, 1)[0]
      ?.slice(0, 2 * width + 2) ?? '',
  );
  return line.length > width ? `${line.slice(0, width - 1).join('')}…` : line.join('');
}
