import { Writable } from 'node:stream';
import { keep, readHunks, writePatch } from '../../src/checkpoints';
import type { Scene } from './scene';

export const UNREVIEWED = { kind: 'unreviewed' } as const;

/** The changed lines of the Unreviewed diff, each with its sign. */
export async function unreviewed(s: Scene, store = s.store): Promise<string[]> {
  const chunks = [];
  const output = new Writable({ write: (chunk, _, done) => done(void chunks.push(chunk)) });
  await writePatch(store, UNREVIEWED, [], output);
  return (
    Buffer.concat(chunks)
      .toString()
      .match(/^[-+](?!\+\+ |-- ).*/gm) ?? []
  );
}

export function keepIn(s: Scene, turn?: number, request = {}) {
  return keep(s.store, { scope: turn ? { kind: 'turn', turn } : UNREVIEWED, ...request });
}

/** The lines that each of a file's hunks adds in a scope. */
export async function addedByHunk(s: Scene, scope, path: string): Promise<string[][]> {
  const { hunks, contents } = await readHunks(s.store, scope, path);
  const lines = contents.after.toString().split('\n');
  return hunks.map(({ afterStart, afterLines }) => lines.slice(afterStart, afterStart + afterLines));
}
