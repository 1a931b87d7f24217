import { isAbsolute, join, resolve } from 'node:path';
import { findProgram as findOnPath, isProgram } from '../src/system/find-program';

export const ROOT = resolve(__dirname, '..');
export const VSIX = join(ROOT, 'turnback.vsix');
/** What the editor shows of the extension. The README's links and pictures would lead nowhere there. */
export const EXTENSION_PAGE = 'media/extension-page.md';

/** The first of these programs that is installed. Each is a name on PATH or a full path. */
export function findProgram(...candidates: string[]): string | undefined {
  return candidates
    .flatMap((name) => (isAbsolute(name) ? name : (findOnPath(process.env, [name]) ?? [])))
    .find(isProgram);
}

export function inCache(...parts: string[]): string {
  return join(ROOT, '.cache', ...parts);
}
