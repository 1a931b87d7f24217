import fs from 'node:fs';
import path from 'node:path';

const WINDOWS = process.platform === 'win32';

/** An absolute path. A relative entry of PATH is passed over, since it would find a program in the project. */
export function findProgram(env: NodeJS.ProcessEnv, names: string[], alsoIn: string[] = []): string | undefined {
  const folders = [...foldersOnPath(env), ...alsoIn.filter((folder) => path.isAbsolute(folder))];
  const files = names.flatMap((name) =>
    WINDOWS && !/\.(exe|cmd)$/i.test(name) ? [`${name}.exe`, `${name}.cmd`] : name,
  );
  return folders.flatMap((folder) => files.map((file) => path.join(folder, file))).find(isProgram);
}

/** Holds a child to the same rule: it may be a script that looks up its interpreter, or start helpers by name. */
export function withAbsolutePath(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  // An empty PATH would mean the current directory.
  const value = foldersOnPath(env).join(path.delimiter) || undefined;
  return { ...env, [pathVariable(env)]: value, ...(WINDOWS && { NoDefaultCurrentDirectoryInExePath: '1' }) };
}

export function isProgram(file: string): boolean {
  try {
    // Most candidates are missing, and an exception for each would be slow.
    if (!fs.statSync(file, { throwIfNoEntry: false })?.isFile()) return false;
    fs.accessSync(file, fs.constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

function foldersOnPath(env: NodeJS.ProcessEnv): string[] {
  const entries = (env[pathVariable(env)] ?? '').split(path.delimiter);
  return entries
    .map((entry) => (WINDOWS ? entry.replaceAll('"', '') : entry))
    .filter((entry) => path.isAbsolute(entry));
}

function pathVariable(env: NodeJS.ProcessEnv): string {
  return (WINDOWS && Object.keys(env).find((name) => name.toUpperCase() === 'PATH')) || 'PATH';
}
