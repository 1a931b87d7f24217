// Takes a picture of a page with an installed Chrome, Chromium or Edge.
import path from 'node:path';
import { Failure } from './faults';
import { readBytes } from './files';
import { findProgram } from './find-program';
import { runProgram } from './programs';
import { withTemporaryDirectory } from './temporary-directory';

const BROWSERS = [
  'google-chrome',
  'google-chrome-stable',
  'chromium',
  'chromium-browser',
  'microsoft-edge',
  'chrome',
  'msedge',
];
const MAC_BROWSERS = ['Google Chrome', 'Chromium', 'Microsoft Edge'];
const WINDOWS_FOLDERS = ['Google/Chrome/Application', 'Chromium/Application', 'Microsoft/Edge/Application'];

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

export async function takePicture(url: string, env: NodeJS.ProcessEnv): Promise<Buffer> {
  const browser = findBrowser(env);
  if (browser === undefined) throw new Failure({ kind: 'no-browser' });
  // The browser would take a picture of its own error page.
  if (!(await answers(url))) throw new Failure({ kind: 'no-page', url });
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
    if (!picture) throw new Failure({ kind: 'no-picture', program: path.basename(browser) });
    return picture;
  });
}

export function findBrowser(env: NodeJS.ProcessEnv): string | undefined {
  const roots = [env.PROGRAMFILES, env['PROGRAMFILES(X86)'], env.LOCALAPPDATA].filter((root) => root !== undefined);
  return findProgram(
    env,
    [...BROWSERS, ...MAC_BROWSERS],
    [
      ...MAC_BROWSERS.map((name) => `/Applications/${name}.app/Contents/MacOS`),
      ...roots.flatMap((root) => WINDOWS_FOLDERS.map((folder) => path.join(root, folder))),
    ],
  );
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
