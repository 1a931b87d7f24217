import assert from 'node:assert/strict';
import fc from 'fast-check';
import { compareLines } from '../../src/checkpoints/lines/hunks';
import { mergeBytes } from '../../src/checkpoints/lines/merge';

/** A letter stands for a line. */
const merge = (...sides) =>
  mergeBytes(...sides.map((side) => Buffer.from(side.replace(/[A-Za-z](?!\.)/g, '$&\n').replace('.', '')))).toString();

const mergeLines = (...sides) => mergeBytes(...sides.map((side) => Buffer.from(side.join(''))));

describe('the three-way merge', () => {
  const cases = [
    ['edits far apart', 'abcde', 'Abcde', 'abcdE', 'A\nb\nc\nd\nE\n'],
    ['edits of neighbouring lines', 'abc', 'Abc', 'aBc', 'A\nB\nc\n'],
    ['a line added after one that goes', 'ab', 'abc', 'a', 'a\nc\n'],
    ['the same edit on both sides', 'abc', 'aXc', 'aXcd', 'a\nX\nc\nd\n'],
    ['the same repeated line deleted on both sides', 'abbc', 'abc', 'Abc', 'A\nb\nc\n'],
    ['a line that one side put back beside an edit', 'ac', 'Xbc', 'abc', 'edits-overlap'],
    ['one line put back on either side of a repeated one', 'aaz', 'Xaaz', 'aaXz', 'edits-overlap'],
    ['two edits of one line', 'abc', 'aXc', 'aYc', 'edits-overlap'],
    ['two insertions at one place', 'ac', 'aXc', 'aYc', 'edits-overlap'],
    ['an insertion inside lines that go', 'abcd', 'abXcd', 'ad', 'edits-overlap'],
    ['a line after one that loses its end', 'ab', 'abc', 'a.', 'edits-overlap'],
  ];
  for (const [name, ancestor, ours, theirs, expected] of cases) {
    it(name, () =>
      assert.deepEqual([merge(ancestor, ours, theirs), merge(ancestor, theirs, ours)], [expected, expected]),
    );
  }

  const lines = fc.array(fc.constantFrom('a\n', 'b\n', 'c\n', '\n', 'd\r\n'), { maxLength: 12 });

  it('rests on hunks that turn one side into the other', () => {
    const property = fc.property(lines, lines, (before, after) => {
      const rebuilt = [...before];
      for (const hunk of compareLines(before, after).reverse()) {
        rebuilt.splice(
          hunk.beforeStart,
          hunk.beforeLines,
          ...after.slice(hunk.afterStart, hunk.afterStart + hunk.afterLines),
        );
      }
      assert.deepEqual(rebuilt, after);
    });
    fc.assert(property, { seed: 3, numRuns: 1000 });
  });

  it('never drops a line that either side added', () => {
    let merges = 0;
    const property = fc.property(lines, lines, lines, fc.nat(12), fc.nat(12), (base, ours, theirs, i, j) => {
      const merged = mergeLines(base, ours.toSpliced(i, 0, 'mine\n'), theirs.toSpliced(j, 0, 'other\n'));
      if (merged === 'edits-overlap') return;
      merges++;
      assert.ok(merged.includes('mine\n') && merged.includes('other\n'));
    });
    fc.assert(property, { seed: 3, numRuns: 3000 });
    assert.ok(merges >= 50, `Only ${merges} cases merged.`);
  });

  it('always merges edits on either side of a line that occurs once, and gives both', () => {
    const around = (top, bottom) => [...top, 'once\n', ...bottom];
    // Each half has lines of its own, so that no line can be taken for one that moved across.
    const lower = lines.map((half) => half.map((line) => `-${line}`));
    const property = fc.property(lines, lower, lines, lower, (top, bottom, ourTop, theirBottom) => {
      const merged = mergeLines(around(top, bottom), around(ourTop, bottom), around(top, theirBottom));
      assert.equal(merged.toString(), around(ourTop, theirBottom).join(''));
    });
    fc.assert(property, { seed: 3, numRuns: 1000 });
  });
});
