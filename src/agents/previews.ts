// Pictures of the folder's preview address, taken by an installed browser after a checkpoint.
import fs from 'node:fs';
import path from 'node:path';
import { messageOf, readBytes, readSettings, readText, remove, replaceFile, type Store } from '../checkpoints';
import { findBrowser } from './find-browser';
import { runProgram } from './programs';
import { withTemporaryDirectory } from './temporary-directory';

export type Side = 'before' | 'after';

const FLAGS = [
  '--headless',
  '--window-size=1280,800',
  '--hide-scrollbars',
  // Lets the page's scripts draw it, and stops waiting for one that never settles.
  '--virtual-time-budget=3000',
  '--timeout=15000',
  '--disable-gpu',
  '--no-first-run',
  '--use-mock-keychain',
  '--password-store=basic',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--disable-quic',
  '--no-proxy-server',
];

/** The picture's path, if one was taken. */
export function previewOf(store: Store, turn: number, side: Side): string | undefined {
  const file = pictureFile(store, turn, side);
  return fs.existsSync(file) ? file : undefined;
}

/** Why the latest checkpoint has no picture. */
export function previewNote(store: Store): string | undefined {
  return readSettings(store.data, store).settings.previewUrl ? readText(noteFile(store)) : undefined;
}

export async function capturePreview(store: Store, turn: number, side: Side): Promise<void> {
  const url = readSettings(store.data, store).settings.previewUrl;
  if (!url) return;
  try {
    const picture = await takePicture(url, store.data.env);
    // The history may have been deleted meanwhile.
    if (store.record) replaceFile(pictureFile(store, turn, side), picture);
    remove(noteFile(store));
  } catch (error) {
    if (store.record) replaceFile(noteFile(store), `No preview was taken: ${messageOf(error)}`);
  }
}

async function takePicture(url: string, env: NodeJS.ProcessEnv): Promise<Buffer> {
  const browser = findBrowser(env);
  if (browser === undefined) throw new Error('no Chrome, Chromium or Edge was found.');
  // The browser would take a picture of its own error page.
  if (!(await answers(url))) throw new Error(`nothing answers at ${url}.`);
  return withTemporaryDirectory('preview', async (scratch) => {
    const file = path.join(scratch, 'page.png');
    const args = [
      ...FLAGS,
      // It resolves no other name, so neither it nor the page can call anywhere else.
      `--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1, EXCLUDE ${new URL(url).hostname.replace(/[[\]]/g, '')}`,
      // As root it refuses to start with its sandbox.
      ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
      `--user-data-dir=${path.join(scratch, 'profile')}`,
      `--screenshot=${file}`,
      url,
    ];
    await runProgram({ command: browser, args, cwd: scratch }, env, { seconds: 45 });
    const picture = readBytes(file);
    if (!picture) throw new Error(`${path.basename(browser)} saved no picture.`);
    return picture;
  });
}

async function answers(url: string): Promise<boolean> {
  // Loading these would slow the start of every command.
  const { get } = url.startsWith('https:') ? await import('node:https') : await import('node:http');
  return new Promise((resolve) => {
    // Node before 20 tries only one of localhost's two addresses, unless told otherwise.
    const options = { timeout: 15_000, autoSelectFamily: true };
    const request = get(url, options, (response) => {
      resolve(true);
      response.destroy();
    });
    request.on('timeout', () => request.destroy()).on('error', () => resolve(false));
  });
}

function pictureFile(store: Store, turn: number, side: Side): string {
  return store.file('previews', `${turn}-${side}.png`);
}

function noteFile(store: Store): string {
  return store.file('previews', 'note.txt');
}
