// What Windows cannot do as other systems do.
import { EXECUTABLE, FILE } from './trees';

const DEVICE_NAME = /(^|\/)(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *(\.|\/|$)/i;
const TRIMMED_NAME = /[. ](\/|$)/;

/** Node reaches a file named `nul` or `notes.`, but git looks at a device, or at `notes`, in its place. */
export function isBeyondGit(path: string, platform = process.platform): boolean {
  return platform === 'win32' && (DEVICE_NAME.test(path) || TRIMMED_NAME.test(path));
}

/** The mode that a committed file has once it is on disk. Windows has no executable bit. */
export function modeOnDisk(mode: number, platform = process.platform): number {
  return platform === 'win32' && mode === EXECUTABLE ? FILE : mode;
}
