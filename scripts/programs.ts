import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';

export const ROOT = resolve(__dirname, '..');
export const VSIX = join(ROOT, 'turnback.vsix');
/** What the editor shows of the extension. The README's links and pictures would lead nowhere there. */
export const EXTENSION_PAGE = 'media/extension-page.md';

/** The first of these programs that is installed. Each is a name on PATH or a full path. */
export function findProgram(...candidates: string[]): string | undefined {
  const directories = (process.env.PATH ?? '').split(delimiter);
  const suffixes = process.platform === 'win32' ? ['.exe', ''] : [''];
  return candidates
    .flatMap((name) => directories.flatMap((directory) => suffixes.map((end) => resolve(directory, name + end))))
    .find(isExecutable);
}

export function inCache(...parts: string[]): string {
  return join(ROOT, '.cache', ...parts);
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
