// Turnback's own readers and writers of git's formats, against the git commands that would replace them.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Git } from '../src/checkpoints/git/git';
import { IndexFile, serializeIndex } from '../src/checkpoints/git/index-file';
import { Objects } from '../src/checkpoints/git/objects';
import { ensureShadow, shadowGit } from '../src/checkpoints/git/shadow';
import { stampOf } from '../src/checkpoints/git/stamp';
import { FILE, Trees } from '../src/checkpoints/git/trees';
import { processorTime } from './processor-time';
import { git, once, ROOT, spread } from './projects';

const FILES = 20_000;
const STORE = path.join(ROOT, 'formats-store');
const INDEX = path.join(STORE, 'index');
const PATHS = Array.from({ length: FILES }, (_, i) => `d${i % 40}/e${i % 1400}/file-${i}.c`).sort();

/** About 2 KB that compress as source code does. */
function contentOf(seed) {
  const names = createHash('sha512').update(seed).digest('hex').match(/../g);
  return Buffer.from(names.map((name, i) => `\tvalue_${name} = read_field(${i}, flags);\n`).join(''));
}

export async function gitFormats() {
  // The time of an earlier case's child process counts once it is reaped.
  await sleep(1000);
  const folder = once('formats', (target) => {
    for (const file of PATHS) {
      fs.mkdirSync(path.join(target, path.dirname(file)), { recursive: true });
      fs.writeFileSync(path.join(target, file), contentOf(file));
    }
    git(target, 'init', '-q');
    git(target, 'update-index', '--add', '--info-only', ...PATHS);
  });
  const base = new Git({ program: 'git', env: process.env, cwd: folder, timeoutMs: 60_000 });
  console.log(`\nGit's formats, ${FILES} files, mean processor time`);
  await objectsAndTrees(shadowGit(base, STORE), base);
  await indexes(base);
}

async function objectsAndTrees(shadow: Git, repository: Git) {
  const own = async (write: (objects: Objects, trees: Trees) => Promise<string>) => {
    const objects = new Objects(shadow, `${STORE}/objects`, `${STORE}/objects`);
    const tree = await write(objects, new Trees(objects));
    await objects.flush();
    objects.close();
    return tree;
  };
  const fastImport = async (files, { parent, compression }) => {
    const input = Buffer.concat([
      Buffer.from(
        `commit refs/heads/${parent ? 'later' : 'first'}\ncommitter a <a@b> 0 +0000\ndata 0\n${parent ? `from ${parent}\n` : ''}`,
      ),
      ...files.flatMap(({ path, bytes }) => [Buffer.from(`M 644 inline ${path}\ndata ${bytes.length}\n`), bytes]),
      Buffer.from('ls ""\n'),
    ]);
    // With no deltas, no compression beyond Turnback's, and no second process to unpack a small pack.
    const tuned = shadow.with({ config: [`pack.compression=${compression}`, 'fastimport.unpackLimit=0'] });
    return /[0-9a-f]{40}/.exec(
      String(await tuned.output(['fast-import', '--quiet', '--force', '--depth=0'], input)),
    )[0];
  };
  const item = (objects, { bytes }) => ({ mode: FILE, oid: objects.write('blob', bytes) });

  const all = PATHS.map((path) => ({ path, bytes: contentOf(path) }));
  const entries = IndexFile.parse(fs.readFileSync(`${repository.setup.cwd}/.git/index`)).plainEntries();
  await compare('All trees, from known ids', 5, emptyStore, {
    Turnback: () => own((_, trees) => trees.writeSorted(entries, ({ oid }) => ({ mode: FILE, oid }))),
    'update-index, write-tree': async () => {
      await shadow.output(
        ['update-index', '--index-info'],
        entries.map(({ oid, path }) => `100644 ${oid}\t${path}\n`).join(''),
      );
      return String(await shadow.output(['write-tree', '--missing-ok'])).trim();
    },
  });
  await compare('All files and trees, as a pack', 5, emptyStore, {
    Turnback: () => own((objects, trees) => trees.writeSorted(all, (file) => item(objects, file))),
    'fast-import': () => fastImport(all, { parent: undefined, compression: 0 }),
  });

  // Each contender builds on trees that it wrote itself, as it would from one turn to the next.
  const tree = await fastImport(all.splice(0), { parent: undefined, compression: 1 });
  const changed = (round) => spread(PATHS, 10).map((path) => ({ path, bytes: contentOf(`${path} ${round}`) }));
  let latest = tree;
  await compare('10 files and their trees', 100, () => undefined, {
    Turnback: async (round) =>
      (latest = await own((objects, trees) =>
        trees.edit(
          latest,
          changed(round).map((file) => [file.path, item(objects, file)]),
        ),
      )),
    'fast-import': (round) =>
      fastImport(changed(round), { parent: `refs/heads/${round ? 'later' : 'first'}^0`, compression: 1 }),
  });
}

async function indexes(repository: Git) {
  const folder = repository.setup.cwd;
  const theirs = path.join(folder, '.git/index');
  const onCopy = repository.with({ variables: { GIT_INDEX_FILE: INDEX } });
  const entries = IndexFile.parse(fs.readFileSync(theirs))
    .plainEntries()
    .map(({ path, oid }) => ({ path, oid, stamp: stampOf(fs.lstatSync(`${folder}/${path}`, { bigint: true })) }));
  const few = spread(entries, 10);
  const size = () => fs.statSync(INDEX).size;
  const written = (bytes) => (fs.writeFileSync(INDEX, bytes), size());
  // Git takes no stat data as input: it has to read the files again.
  const updated = async (some) => (
    await onCopy.output(
      ['update-index', '--add', '--info-only', '--stdin'],
      some.map(({ path }) => `${path}\n`).join(''),
    ),
    size()
  );

  await compare('Write an index with stat data', 10, emptyStore, {
    Turnback: () => written(serializeIndex(entries)),
    'update-index': () => updated(entries),
  });
  const without = IndexFile.parse(fs.readFileSync(theirs)).patched(
    few.map(({ path }) => path),
    [],
  );
  await compare('Add 10 entries to it', 50, () => written(without), {
    Turnback: () => written(IndexFile.parse(fs.readFileSync(INDEX)).patched([], few)),
    'update-index': () => updated(few),
  });
  await compare('Read ids and stat data from it', 20, () => undefined, {
    Turnback: () =>
      IndexFile.parse(fs.readFileSync(theirs))
        .plainEntries()
        .filter(({ oid, stamp }) => oid && stamp).length,
    'ls-files --debug': async () => {
      const text = String(await repository.output(['ls-files', '--stage', '--debug', '-z']));
      const rows = text.matchAll(
        / ([0-9a-f]{40}) 0\t([^\0]*)\0 +ctime: (\d+):(\d+)\s+mtime: (\d+):(\d+)[^s]*size: (\d+)/g,
      );
      return Array.from(rows, ([, oid, path, ...stamp]) => ({ oid, path, stamp: stamp.map(Number) })).length;
    },
  });
}

function emptyStore() {
  fs.rmSync(STORE, { recursive: true, force: true });
  ensureShadow(STORE);
}

/** The two take turns, and must give the same result. */
async function compare(title, rounds, prepare, contenders: Record<string, (round: number) => unknown>) {
  const totals = new Map(Object.keys(contenders).map((name) => [name, 0]));
  for (let round = 0; round < rounds; round++) {
    const results = new Set();
    for (const [name, work] of Object.entries(contenders)) {
      prepare();
      const start = processorTime();
      results.add(await work(round));
      totals.set(name, totals.get(name) + processorTime() - start);
    }
    assert.equal(results.size, 1, `${title}: ${[...results].join(' and ')} differ.`);
  }
  console.log(
    `  ${title.padEnd(34)}${Array.from(totals, ([name, total]) => `${name} ${(total / rounds).toFixed(0)} ms`).join(', ')}`,
  );
}
