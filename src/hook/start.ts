// The entry of dist/start.js. It runs hook.js from V8's cache of the compiled code, since compiling is a third of a
// hook's own time. It imports nothing of Turnback's, so that it stays small.
import fs from 'node:fs';
import path from 'node:path';
import { Script } from 'node:vm';

/** V8 compiles a function at its first call, so the cache grows over this many hooks. */
const LEARNING_RUNS = 16;

const [bundle, cache] = [path.join(__dirname, 'hook.js'), path.join(__dirname, 'hook.cache')];

function start(): void {
  // V8 checks only the source's length, and does not tell one build of its own version from another.
  const { ino, size, ctimeMs } = fs.statSync(bundle);
  const header = Buffer.from(`${JSON.stringify([ino, size, ctimeMs, process.versions, process.arch])}\n`);
  const saved = readCache();
  const fits = saved?.subarray(1, 1 + header.length).equals(header);
  const script = new Script(`(function (require, module, __dirname) {${fs.readFileSync(bundle, 'utf8')}\n})`, {
    filename: bundle,
    cachedData: fits ? saved?.subarray(1 + header.length) : undefined,
  });
  const runs = script.cachedDataRejected === false ? (saved?.[0] ?? 0) : 0;
  if (runs < LEARNING_RUNS)
    process.on('exit', () => writeCache(() => [Buffer.of(runs + 1), header, script.createCachedData()]));
  (script.runInThisContext() as (...scope: unknown[]) => void)(require, { exports: {} }, __dirname);
}

function readCache(): Buffer | undefined {
  try {
    return fs.readFileSync(cache);
  } catch {
    return undefined;
  }
}

function writeCache(parts: () => Buffer[]): void {
  const temporary = `${cache}.${process.pid}.tmp`;
  try {
    fs.writeFileSync(temporary, Buffer.concat(parts()));
    fs.renameSync(temporary, cache);
  } catch {
    fs.rmSync(temporary, { force: true });
  }
}

start();
