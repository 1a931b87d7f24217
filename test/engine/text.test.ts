import assert from 'node:assert/strict';
import { decodeText } from '../../src/system/text';
import { scenario } from '../support/scene';

describe('text', () => {
  it('is decoded by its byte-order mark, and as UTF-8 without one', () => {
    const wide = () => Buffer.from('\ufeffé😀', 'utf16le');
    const forms = [Buffer.from('é😀'), Buffer.from('\ufeffé😀'), wide(), wide().swap16()];
    assert.deepEqual(forms.map(decodeText), Array(4).fill('é😀'));
  });

  scenario('in an ignore file still tells apart names that are not valid UTF-8', async (s) => {
    s.sh(String.raw`printf 'caf\xe9\n' > .gitignore`);
    await s.turn(String.raw`touch $'caf\xe9' $'caf\xe8'`);
    assert.deepEqual(await s.listed(), ['A caf\udce8']);
  });
});
