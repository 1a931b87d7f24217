import assert from 'node:assert/strict';
import fc from 'fast-check';
import { mergeWithMarkers } from '../../src/checkpoints/lines/markers';
import { mergeBytes } from '../../src/checkpoints/lines/merge';

const LABELS = { ours: 'A', theirs: 'B' };
const conflict = (ours, theirs) => `<<<<<<< A\n${ours}=======\n${theirs}>>>>>>> B\n`;
const marked = (...sides) => mergeWithMarkers(...sides.map((side) => Buffer.from(side)), LABELS);

describe('conflict markers', () => {
  const formats = {
    LF: (text) => Buffer.from(text),
    CRLF: (text) => Buffer.from(text.replaceAll('\n', '\r\n')),
    CR: (text) => Buffer.from(text.replaceAll('\n', '\r')),
    'Latin-1': (text) => Buffer.from(text, 'latin1'),
    'a byte-order mark': (text) => Buffer.from(`\ufeff${text}`),
    'UTF-16LE': (text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le'),
    'UTF-16BE': (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16(),
  };
  for (const [name, encode] of Object.entries(formats)) {
    it(`are written as the file is, on its first and last line too: ${name}`, () => {
      assert.deepEqual(marked(...['a\nb\nc\nd\ne', 'é\nb\nc\nd\nmine', 'x\nb\nC\nd\ny'].map(encode)), {
        bytes: encode(`${conflict('é\n', 'x\n')}b\nC\nd\n${conflict('mine\n', 'y\n')}`),
        markedLines: [1, 9],
      });
      assert.deepEqual(
        marked(...['a\nb\n', 'a\nc\n', 'a\nd\n'].map(encode)).bytes,
        encode(`a\n${conflict('c\n', 'd\n')}`),
      );
    });
  }

  it('leave out the lines that both sides agree on', () => {
    assert.equal(
      marked('a\n', 'x\nmine\ny\n', 'x\nother\ny\n').bytes.toString(),
      `x\n${conflict('mine\n', 'other\n')}y\n`,
    );
  });

  it('are not put into a binary file, a converted one, or one that still has some', () => {
    assert.equal(marked('a\0', 'b\0', 'c\0'), undefined);
    assert.equal(marked('a\n', formats['UTF-16LE']('b\n'), 'c\n'), undefined);
    assert.equal(marked('a\n', 'b\r', 'c\n'), undefined);
    assert.equal(marked('a\n', conflict('b\n', 'c\n'), 'c\n'), undefined);
  });

  it('settle every overlap, and lose no line that either side added', () => {
    const lines = fc.array(fc.constantFrom('a\n', 'b\n', 'c\n', 'd\n', 'e\n', '\n'), { maxLength: 10 });
    let overlaps = 0;
    const property = fc.property(lines, lines, lines, fc.nat(10), fc.nat(10), (base, ours, theirs, i, j) => {
      const sides = [base, ours.toSpliced(i, 0, 'mine\n'), theirs.toSpliced(j, 0, 'other\n')].map((side) =>
        side.join(''),
      );
      const result = marked(...sides);
      assert.equal(result !== undefined, mergeBytes(...sides.map((side) => Buffer.from(side))) === 'edits-overlap');
      if (!result) return;
      overlaps++;
      const accepting = (side) => result.bytes.toString().replace(/<{7} A\n([^]*?)={7}\n([^]*?)>{7} B\n/g, side);
      assert.match(accepting('$1'), /^mine$/m);
      assert.match(accepting('$2'), /^other$/m);
    });
    fc.assert(property, { seed: 5, numRuns: 1000 });
    assert.ok(overlaps > 500, `Only ${overlaps} cases overlapped.`);
  });
});
