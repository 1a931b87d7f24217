// Decisions that differ on macOS and Windows, as far as they can be tried on any system.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { renameOver } from '../../src/checkpoints/files';
import { hasTickPassed } from '../../src/checkpoints/git/stamp';
import { decodePath, encodePath, foldName, relativeTo } from '../../src/checkpoints/paths';
import { usualPlace } from '../../src/checkpoints/store/data-directory';
import { scenario } from '../support/scene';

describe('other systems', () => {
  it('keep their data in the usual place', () => {
    assert.equal(usualPlace('win32', { LOCALAPPDATA: 'D:\\Local' }, 'C:\\Users\\me'), 'D:\\Local\\turnback');
    assert.equal(usualPlace('win32', {}, 'C:\\Users\\me'), 'C:\\Users\\me\\AppData\\Local\\turnback');
    assert.equal(usualPlace('darwin', {}, '/Users/me'), '/Users/me/Library/Application Support/turnback');
    assert.equal(usualPlace('linux', { XDG_DATA_HOME: 'relative' }, '/home/me'), '/home/me/.local/share/turnback');
  });

  it('have drive letters, backslashes and shares', () => {
    const inside = (file) => relativeTo('C:\\Work\\app', file, path.win32);
    assert.deepEqual(['c:\\work\\app\\src\\A.ts', 'C:/Work/app/..x', 'C:\\Work\\app'].map(inside), [
      'src/A.ts',
      '..x',
      '',
    ]);
    assert.deepEqual(['D:\\Work\\app\\a', 'C:\\Work\\app2', '\\\\server\\share\\a'].map(inside), [
      undefined,
      undefined,
      undefined,
    ]);
  });

  it('take names for one that differ in case or in how an accent is written', () => {
    assert.equal(foldName('CAFE\u0301'), foldName('caf\u00e9'));
    assert.notEqual(foldName('cafe'), foldName('caf\u00e9'));
  });

  it('may keep times to the second or coarser', () => {
    assert.deepEqual(
      [hasTickPassed(1000.25, 1100), hasTickPassed(2000, 3900), hasTickPassed(2000, 4100)],
      [true, false, true],
    );
  });

  scenario('on Windows, wait for a file that another program has open', (s) => {
    s.sh('echo new > from; echo old > to');
    const rename = fs.renameSync;
    let refusals = 3;
    fs.renameSync = (...args) => {
      if (refusals-- > 0) throw Object.assign(new Error('open elsewhere'), { code: 'EPERM' });
      rename(...args);
    };
    try {
      assert.throws(() => renameOver(s.path('from'), s.path('to'), 'linux'), { code: 'EPERM' });
      renameOver(s.path('from'), s.path('to'), 'win32');
    } finally {
      fs.renameSync = rename;
    }
    assert.deepEqual(s.files(), { to: '644 new\n' });
  });

  it('may name a file with any bytes, which survive JSON', () => {
    const bytes = fc
      .array(fc.oneof(fc.nat(255), fc.constantFrom(0xed, 0xb2, 0x80, 0xf0, 0x9f, 0xc3, 0xa9)), { maxLength: 12 })
      .map((list) => Buffer.from(list));
    const property = fc.property(bytes, (name) =>
      assert.deepEqual(encodePath(JSON.parse(JSON.stringify(decodePath(name)))), name),
    );
    fc.assert(property, { seed: 1, numRuns: 3000 });
  });
});
