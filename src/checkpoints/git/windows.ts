// Where git on Windows differs from other systems.
import { EXECUTABLE, FILE } from './trees';

const DEVICE_NAME = /(^|\/)(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *(\.|\/|$)/i;
const TRIMMED_NAME = /[. ](\/|$)/;

/** Node can open a file named `nul` or `notes.`, but git would open a device, or `notes`, instead. */
export function isBeyondGit(path: string, platform = process.platform): boolean {
  return platform === 'win32' && (DEVICE_NAME.test(path) || TRIMMED_NAME.test(path));
}

/** The mode that a committed file has once it is on disk. Windows has no executable bit. */
export function modeOnDisk(mode: number, platform = process.platform): number {
  return platform === 'win32' && mode === EXECUTABLE ? FILE : mode;
}
