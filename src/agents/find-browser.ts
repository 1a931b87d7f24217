import path from 'node:path';
import { findProgram } from './find-program';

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
