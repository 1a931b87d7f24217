import assert from 'node:assert/strict';
import fc from 'fast-check';
import { IndexFile, inGitOrder, serializeIndex } from '../../src/checkpoints/git/index-file';

const word = fc.string({ unit: fc.constantFrom('a', 'b', '.', '0', 'é', '報'), minLength: 1, maxLength: 2 });
const path = fc.array(word, { minLength: 1, maxLength: 3 }).map((words) => words.join('/'));
const paths = fc.uniqueArray(path, { maxLength: 12 });
const entries = (names, digit) =>
  names.map((name) => ({ path: name, oid: digit.repeat(40), stamp: [1, 2, 3, 4, 5, 6, 0o100644, 7, 8, 9] }));
const indexOf = (rows) => serializeIndex(inGitOrder(rows));

describe("git's index", () => {
  it('is patched, or written from rows of another, into the bytes that writing it anew would give', () => {
    const property = fc.property(paths, fc.array(fc.nat(12)), paths, (old, drops, added) => {
      const dropped = drops.map((i) => old[i] ?? 'other');
      const isKept = (name) => !dropped.includes(name) && !added.includes(name);
      const expected = indexOf([...entries(old.filter(isKept), '1'), ...entries(added, '2')]);
      const index = IndexFile.parse(indexOf(entries(old, '1')));
      assert.deepEqual(index.patched(dropped, entries(added, '2')), expected);
      const rows = index.plainEntries().filter((row) => isKept(row.path));
      assert.deepEqual(indexOf([...rows, ...entries(added, '2')]), expected);
      const inner = old.filter((name) => name.startsWith('a/')).map((name) => name.slice(2));
      assert.deepEqual(indexOf(index.plainEntries('a')), indexOf(entries(inner, '1')));
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });

  it('tells the names in a directory, in whatever order it is asked', () => {
    const property = fc.property(paths, fc.array(word), (tracked, others) => {
      const index = IndexFile.of(tracked);
      const names = [...tracked.flatMap((each) => each.split('/')), ...others];
      for (const directory of ['', ...names]) {
        const has = index.namesIn(directory);
        for (const name of [...names, ...names.toSorted()]) {
          const full = directory ? `${directory}/${name}` : name;
          assert.equal(has(name), tracked.includes(full));
          assert.equal(
            has(`${name}/`),
            tracked.some((each) => each.startsWith(`${full}/`)),
          );
        }
      }
    });
    fc.assert(property, { seed: 1, numRuns: 200 });
  });
});
