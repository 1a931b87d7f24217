import fs from 'node:fs';
import path from 'node:path';

export function findProgram(env: NodeJS.ProcessEnv, names: string[], alsoIn: string[] = []): string | undefined {
  const folders = [...(env.PATH ?? env.Path ?? '').split(path.delimiter), ...alsoIn].filter((folder) =>
    path.isAbsolute(folder),
  );
  const files = process.platform === 'win32' ? names.flatMap((name) => [`${name}.exe`, `${name}.cmd`]) : names;
  return folders.flatMap((folder) => files.map((file) => path.join(folder, file))).find(isProgram);
}

export function isProgram(file: string): boolean {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}
