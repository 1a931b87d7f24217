import assert from 'node:assert/strict';
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { createCheckpoint, explainPath, includePath, restoreTo, writeSetting } from '../../src/checkpoints';
import { ruleText } from '../../src/wording';
import { inScene, rejects, scenario } from '../support/scene';

async function recorded(s) {
  const { id } = await createCheckpoint(s.store);
  return (await restoreTo(s.store, id, s.path('../unused'), { dryRun: true })).files.map((file) => file.path).sort();
}

describe('the recorded set', () => {
  const name = fc.constantFrom('a', 'b', 'ab', 'A', 'a.log', 'b.txt', '.x', 'a b', '#c', '!d', '[e]', 'é');
  const path = fc.array(name, { minLength: 1, maxLength: 3 }).map((names) => names.join('/'));
  const segment = fc.oneof(
    name,
    fc.constantFrom(
      '*',
      '**',
      '*.log',
      'a*',
      '*b',
      '[ab]',
      '[!a]',
      '[a-c]*',
      'a?',
      '\\#c',
      '\\!d',
      '\\[e\\]',
      'a\\ b',
      '*.*',
      '[[:upper:]]',
    ),
  );
  const pattern = fc
    .tuple(
      fc.constantFrom('', '', '!'),
      fc.constantFrom('', '', '/'),
      fc.array(segment, { minLength: 1, maxLength: 3, size: 'xsmall' }),
      fc.constantFrom('', '', '', '/', ' '),
    )
    .map(([sign, anchor, segments, end]) => sign + anchor + segments.join('/') + end);
  const ignoreFile = fc.record({
    place: fc.oneof(
      fc.constantFrom('.gitignore', '.git/info/exclude', '../home/.config/git/ignore'),
      path.map((folder) => `${folder.split('/')[0]}/.gitignore`),
    ),
    patterns: fc.array(pattern, { minLength: 1, maxLength: 5 }),
    mark: fc.constantFrom('', '\ufeff'),
    lineEnd: fc.constantFrom('\n', '\r\n'),
  });
  const round = fc.record({
    files: fc.array(path, { minLength: 4, maxLength: 25, size: 'max' }),
    rules: fc.array(ignoreFile, { maxLength: 3 }),
    tracked: fc.array(fc.nat(24), { maxLength: 2 }),
    pause: fc.boolean(),
  });

  it('is what git lists, as random trees and ignore files change', async function () {
    this.timeout(0);
    const play = (rounds) =>
      inScene(async (s) => {
        s.sh('git init -q');
        const write = (file, text) => {
          try {
            s.write(file, text);
            return true;
          } catch {
            return false;
          }
        };
        for (const { files, rules, tracked, pause } of rounds) {
          const written = files.filter((file) => write(file, file));
          for (const { place, patterns, mark, lineEnd } of rules) write(place, mark + patterns.join(lineEnd) + lineEnd);
          for (const i of tracked) if (written[i]) s.sh(`git --literal-pathspecs add -f -- '${written[i]}'`);
          // A directory is only skipped by the next walk once its times have settled.
          if (pause) await sleep(60);
          const listed = s.sh('git ls-files -z -co --exclude-standard').split('\0').slice(0, -1).sort();
          assert.deepEqual(await recorded(s), listed);
        }
      });
    await fc.assert(fc.asyncProperty(fc.array(round, { minLength: 1, maxLength: 3 }), play), {
      seed: Number(process.env.SEED ?? 5),
      numRuns: Number(process.env.TREES ?? 50),
    });
  });

  scenario("leaves out the design's own additions, unless git tracks something there", async (s) => {
    s.sh(`mkdir -p node_modules/x app/build dist target .venv; echo 0 | tee node_modules/x/patched dist/kept; init
      echo 0 | tee node_modules/x/other app/package.json app/build/out dist/new target/out .venv/x .DS_Store build movie.mp4 a b c
      echo a > .turnbackignore; echo b > .lookoutignore; printf 'c\\n!a\\n!b\\n' > .cursorignore`);
    assert.deepEqual(await recorded(s), [
      '.cursorignore',
      '.lookoutignore',
      '.turnbackignore',
      'app/package.json',
      'build',
      'dist/kept',
      'dist/new',
      'movie.mp4',
      'node_modules/x/patched',
    ]);
  });

  scenario('takes a ! line of .turnbackignore over every other rule', async (s) => {
    s.sh(`mkdir -p build/deep out node_modules/own node_modules/x; printf '.env\\n*.o\\nout/\\n' > .gitignore; echo .env > .cursorignore
      echo 0 | tee .env build/deep/a.o build/skip out/keep out/other node_modules/own/f node_modules/x/.env
      printf '!.env\\n!build/\\nskip\\n!out/keep\\n!node_modules/own/\\n' > .turnbackignore`);
    assert.deepEqual(await recorded(s), [
      '.cursorignore',
      '.env',
      '.gitignore',
      '.turnbackignore',
      'build/deep/a.o',
      'node_modules/own/f',
      'out/keep',
    ]);
  });

  const savings = {
    'a BOM and CRLF': (text) => `\ufeff${text}\r\n`,
    'UTF-16': (text) => Buffer.from(`\ufeff${text}\r\n`, 'utf16le'),
    'no last line end': (text) => text,
    'CR line ends': (text) => `# logs\r${text}\r`,
    'mixed line ends': (text) => `# logs\r${text}\r*.tmp\n`,
  };
  for (const [name, save] of Object.entries(savings)) {
    scenario(`reads and extends an ignore file saved with ${name}`, async (s) => {
      s.write('.turnbackignore', save('*.log'));
      s.sh('echo 0 | tee a.log "[b] *.log"');
      includePath(s.store, '[b] *.log');
      assert.deepEqual(await recorded(s), ['.turnbackignore', '[b] *.log']);
    });
  }

  scenario('is explained path by path', async (s) => {
    s.sh(
      `mkdir src; echo 0 > kept.log; init; printf '# logs\\n*.log\\n.env\\n' > .gitignore; echo '!.env' > src/.turnbackignore; truncate -s 60M big`,
    );
    const explained = await Promise.all(
      ['src/x.log', 'kept.log', 'src/.env', 'node_modules/x/y', 'big', '.git/config', 'src/a.ts'].map((file) =>
        explainPath(s.store, file),
      ),
    );
    assert.deepEqual(
      explained.map(({ recorded, rule }) => [recorded, ruleText(rule)]),
      [
        [false, '.gitignore:2: *.log'],
        [true, 'git tracks it'],
        [true, 'src/.turnbackignore:1: !.env'],
        [false, 'node_modules is a dependency folder or a cache'],
        [false, 'it is new and larger than 50 MiB (maxFileMiB)'],
        [false, "git's own data is never recorded"],
        [true, 'no rule leaves it out'],
      ],
    );
  });

  scenario('is what doctor says of each file, whichever rule or limit decides', async (s) => {
    writeSetting(s.data, 'maxNewFiles', 20);
    writeSetting(s.data, 'maxFileMiB', 1);
    s.sh(`mkdir -p out many node_modules/own half .hg src/build; echo 0 > half/tracked; init
      printf 'out/\\nhalf/\\n*.db\\n' > .gitignore; printf '!.env\\n!node_modules/own/f\\n' > .turnbackignore
      touch {out,half,node_modules,src}/.env half/new node_modules/own/{f,g} many/{1..21} .hg/.env src/build/a
      touch dev.db-wal big.sqlite-wal .turnback-0123456789abcdef-1.tmp; truncate -s 2M big.sqlite`);
    const files = Object.keys(s.files()).filter((file) => !/^(\.git\/|many\/..)/.test(file));
    const said = [];
    for (const file of files.sort()) if ((await explainPath(s.store, file)).recorded) said.push(file);
    assert.deepEqual(said, await recorded(s));
    assert.deepEqual(said, [
      ...['.gitignore', '.turnbackignore', 'half/.env', 'half/tracked', 'node_modules/.env', 'node_modules/own/f'],
      ...['src/.env', 'src/build/a'],
    ]);
  });

  scenario("counts a build folder's name only at the top or beside a manifest", async (s) => {
    s.sh('for d in . src crate web; do for n in build coverage; do mkdir -p $d/$n; touch $d/$n/f; done; done');
    s.sh(
      'touch crate/Cargo.toml web/package.json; echo "!build/" > web/.gitignore; echo "!coverage/f" > .cursorignore',
    );
    const built = async () => (await recorded(s)).filter((file) => file.endsWith('/f'));
    assert.deepEqual(await built(), ['coverage/f', 'src/build/f', 'src/coverage/f', 'web/build/f']);
    // A directory is only skipped by the next walk once its times have settled.
    await sleep(60);
    await built();
    s.sh('mv crate/Cargo.toml src');
    assert.deepEqual(await built(), ['coverage/f', 'crate/build/f', 'crate/coverage/f', 'web/build/f']);
  });

  const sparseCheckouts = {
    patterns: 'git config core.sparseCheckout true; echo /app/main > .git/info/sparse-checkout; git read-tree -mu HEAD',
    'a cone and a sparse index':
      'git sparse-checkout init --cone; git config index.sparse true; git sparse-checkout set app',
  };
  for (const [name, narrow] of Object.entries(sparseCheckouts)) {
    scenario(`obeys an ignore file that a sparse checkout by ${name} keeps off the disk`, async (s) => {
      s.sh(`mkdir app lib; touch app/main lib/code; echo .env > .gitignore; echo '*.key' > lib/.gitignore; init
        ${narrow}; test ! -e lib/.gitignore; mkdir -p lib; touch app/.env app/new lib/my.key lib/new`);
      const untracked = (await recorded(s)).filter((file) => !['.gitignore', 'app/main'].includes(file));
      assert.deepEqual(untracked, ['app/new', 'lib/new']);
    });
  }

  scenario('never holds the data directory', async (s) => {
    s.env.TURNBACK_HOME = s.path('.turnback');
    s.sh('echo "!*" > .turnbackignore');
    assert.deepEqual(await recorded(s), ['.turnbackignore']);
    assert.equal(fs.statSync(s.data.path).mode & 0o777, 0o700);
  });
});

describe('unknown is not absent', () => {
  scenario('what a turn un-ignores is not its work', async (s) => {
    s.sh('mkdir out; printf ".env\\nout/\\n" > .gitignore; init; echo only-copy | tee .env out/f');
    await s.comesBack(': > .gitignore; git add -A');
    assert.deepEqual(await s.listed(), ['M .gitignore']);
  });

  scenario('what a turn ignores is followed, then and in later comparisons', async (s) => {
    s.sh('mkdir d; echo 0 | tee d/edited d/gone d/same');
    const before = s.files();
    await s.turn('echo d > .gitignore; echo 1 > d/edited; rm d/gone');
    assert.deepEqual(await s.listed(), ['A .gitignore', 'M d/edited', 'D d/gone']);
    await s.turn('echo 2 > d/same');
    assert.deepEqual(await s.listed(), []);
    await s.restore(1);
    assert.deepEqual(s.files(), before);
  });

  const usurpers = {
    'build output': ['echo 0 > build', 'rm build; mkdir build; echo 1 > build/out', 'build'],
    'a pipe': ['echo 0 > f', 'rm f; mkfifo f', 'f'],
    'an oversize file': ['mkdir d; echo 0 > d/f', 'rm -r d; truncate -s 60M d', 'd/f'],
  };
  for (const [name, [setup, work, path]] of Object.entries(usurpers)) {
    scenario(`a file whose place ${name} has taken is deleted, and that is in its way`, async (s) => {
      s.sh(`${setup}; init`);
      await s.turn(`${work}; git rm -q --cached ${path}`);
      assert.deepEqual([await s.listed(), await s.listed({ kind: 'uncommitted' })], [[`D ${path}`], [`D ${path}`]]);
      await rejects(s.restore(), { code: 'conflict', paths: [path] });
    });
  }

  scenario('a tracked file that is deleted from an ignored folder comes back', async (s) => {
    s.sh('mkdir out; echo 0 | tee out/kept; init; echo out > .gitignore; echo 0 > out/other');
    await s.comesBack('git rm -q out/kept');
  });
});
