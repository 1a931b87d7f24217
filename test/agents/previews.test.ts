import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import { capturePreview } from '../../src/app';
import { previewFailure, previewOf, readHistory, writeSetting } from '../../src/checkpoints';
import { findBrowser } from '../../src/system/screenshot';
import { faultText } from '../../src/wording';
import { eventually } from '../support/eventually';
import { inScene, scenario } from '../support/scene';
import { ClaudeChat, onlyPrograms } from './chat';

/** Longer than a capture's own limits, so that a slow one fails with its note. */
const CAPTURE_SECONDS = 90;

const pictureOf = ({ store }, side) => previewOf(store, readHistory(store).entry(1), side);
const previewNote = ({ store }) => previewFailure(store) && faultText(previewFailure(store), 'editor');

describe('previews', () => {
  it('picture a local page before and after a turn, and go into an export', function () {
    if (!findBrowser(process.env)) this.skip();
    this.timeout(3 * CAPTURE_SECONDS * 1000);
    return inScene(async (scene) => {
      scene.write('index.html', '<body bgcolor="red">');
      const server = http.createServer((_, response) =>
        response.setHeader('content-type', 'text/html').end(scene.read('index.html')),
      );
      await once(server.listen(0, '127.0.0.1'), 'listening');
      try {
        writeSetting(scene.data, 'previewUrl', `http://127.0.0.1:${server.address().port}/`, scene.store);
        const picture = async (side) => {
          await eventually(() => pictureOf(scene, side) ?? previewNote(scene), CAPTURE_SECONDS);
          assert.equal(previewNote(scene), undefined);
          return fs.readFileSync(pictureOf(scene, side));
        };
        const chat = new ClaudeChat(scene);
        chat.prompt();
        const before = await picture('before');
        chat.write('index.html', '<body bgcolor="blue">');
        chat.stop();
        const after = await picture('after');
        assert.deepEqual(
          [after.toString('latin1', 1, 4), after.readUInt32BE(16), after.equals(before)],
          ['PNG', 1280, false],
        );
        scene.json('export', '-o', '../chat.zip', '--yes');
        assert.equal(scene.sh('unzip -Z1 ../chat.zip "previews/*"'), 'previews/1-before.png\npreviews/1-after.png\n');
      } finally {
        server.close();
      }
    });
  });

  scenario("keep a picture whose browser's profile cannot be removed", async (scene) => {
    await scene.turn('');
    const server = http.createServer((_, response) => response.end());
    await once(server.listen(0, '127.0.0.1'), 'listening');
    writeSetting(scene.data, 'previewUrl', `http://127.0.0.1:${server.address().port}/`, scene.store);
    onlyPrograms(scene, { chromium: 'echo picture > page.png' });
    const { rmSync } = fs;
    fs.rmSync = (file, options) => {
      rmSync(file, options);
      if (String(file).includes('turnback-preview-')) throw new Error('ENOTEMPTY');
    };
    try {
      await capturePreview(scene.store, 1, 'after');
    } finally {
      fs.rmSync = rmSync;
      server.close();
    }
    assert.equal(previewNote(scene), undefined);
    assert.equal(scene.read(pictureOf(scene, 'after')), 'picture\n');
  });

  scenario('leave one note, and no picture, with no browser or no server', async (scene) => {
    await scene.turn('');
    const server = http.createServer();
    await once(server.listen(0, '127.0.0.1'), 'listening');
    writeSetting(scene.data, 'previewUrl', `http://127.0.0.1:${server.address().port}/`, scene.store);
    server.close();
    onlyPrograms(scene);
    if (!findBrowser(scene.env)) {
      await capturePreview(scene.store, 1, 'after');
      assert.match(previewNote(scene), /no Chrome, Chromium or Edge/);
    }
    onlyPrograms(scene, { chromium: 'exit 1' });
    await capturePreview(scene.store, 1, 'after');
    assert.match(previewNote(scene), /nothing answers/);
    assert.equal(pictureOf(scene, 'after'), undefined);
  });
});
