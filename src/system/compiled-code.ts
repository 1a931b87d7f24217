// Runs a bundle from V8's cache of its compiled code, since compiling is a third of a short command's time.
// This is all that loads before it, so it imports nothing else of Turnback's.
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Script } from 'node:vm';

/** V8 compiles a function at its first call, so the cache grows over this many runs. */
const LEARNING_RUNS = 32;
const SEAL_BYTES = 20;

/** Runs `NAME.js`. Its cache is beside it, so only those who may change the one may change the other. */
export function runCompiled(directory: string, name: string, cacheName = name): void {
  const [bundle, cache] = [join(directory, `${name}.js`), join(directory, `${cacheName}.cache`)];
  // V8 checks only the source's length, crashes on damaged code, and takes one build of its version for another.
  const { ino, size, ctimeMs } = statSync(bundle);
  const build = JSON.stringify([ino, size, ctimeMs, process.versions, process.arch]);
  const sealOf = (code: Buffer): Buffer => createHash('sha1').update(build).update(code).digest();
  const saved = readCache(cache);
  const code = saved.subarray(1 + SEAL_BYTES);
  const script = new Script(`(function (require, module, __dirname) {${readFileSync(bundle).toString()}\n})`, {
    filename: bundle,
    cachedData: sealOf(code).equals(saved.subarray(1, 1 + SEAL_BYTES)) ? code : undefined,
  });
  const runs = script.cachedDataRejected === false ? (saved[0] ?? 0) : 0;
  if (runs < LEARNING_RUNS) {
    process.on('exit', () =>
      writeCache(cache, () => {
        const learnt = script.createCachedData();
        return Buffer.concat([Buffer.of(runs + 1), sealOf(learnt), learnt]);
      }),
    );
  }
  (script.runInThisContext() as (...scope: unknown[]) => void)(require, { exports: {} }, directory);
}

function readCache(cache: string): Buffer {
  try {
    return readFileSync(cache);
  } catch {
    return Buffer.alloc(0);
  }
}

function writeCache(cache: string, content: () => Buffer): void {
  const temporary = `${cache}.${process.pid}.tmp`;
  try {
    // First, so that an installation that cannot be written costs no time.
    writeFileSync(temporary, '');
    writeFileSync(temporary, content());
    renameSync(temporary, cache);
  } catch {
    if (existsSync(temporary)) rmSync(temporary);
  }
}
