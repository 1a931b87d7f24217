import { join } from 'node:path';
import { findProgram } from '../programs';

/** The executable of an installed desktop VS Code, if there is a screen to show it on. */
export function findDesktopEditor(): string | undefined {
  if (process.env.TURNBACK_VSCODE) return process.env.TURNBACK_VSCODE;
  if (process.platform === 'linux' && !process.env.DISPLAY && !process.env.WAYLAND_DISPLAY) return undefined;
  return findProgram(
    '/usr/share/code/code',
    '/opt/visual-studio-code/code',
    '/snap/code/current/usr/share/code/code',
    '/Applications/Visual Studio Code.app/Contents/MacOS/Code',
    '/Applications/Visual Studio Code.app/Contents/MacOS/Electron',
    join(process.env.LOCALAPPDATA ?? '', 'Programs', 'Microsoft VS Code', 'Code.exe'),
    join(process.env.ProgramFiles ?? '', 'Microsoft VS Code', 'Code.exe'),
  );
}

/** Arguments that keep a desktop editor apart from the person's own settings and extensions. */
export function separateProfile(directory: string): string[] {
  return [
    `--user-data-dir=${join(directory, 'editor')}`,
    `--extensions-dir=${join(directory, 'extensions')}`,
    '--disable-workspace-trust',
    '--skip-welcome',
    // A temporary home has no keychain, and macOS would ask about that.
    '--use-inmemory-secretstorage',
  ];
}
