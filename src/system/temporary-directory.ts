import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { remove } from './files';

export async function withTemporaryDirectory<T>(
  purpose: string,
  work: (directory: string) => Promise<T> | T,
): Promise<T> {
  const directory = fs.mkdtempSync(path.join(os.tmpdir(), `turnback-${purpose}-`));
  try {
    return await work(directory);
  } finally {
    try {
      remove(directory);
    } catch {
      // A program that is slow to end may still write there, which is no reason to lose the result.
    }
  }
}
