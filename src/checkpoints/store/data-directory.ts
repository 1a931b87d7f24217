import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { realPathOf } from '../../system/files';

/** A data directory as plain data. */
export interface DataAddress {
  env: NodeJS.ProcessEnv;
  gitPath: string;
}

/** Where Turnback keeps everything, and the environment that it runs in. */
export class DataDirectory {
  readonly path: string;
  readonly userHome: string;

  constructor(
    readonly env: NodeJS.ProcessEnv = process.env,
    readonly gitPath = 'git',
  ) {
    this.userHome = (process.platform === 'win32' ? env.USERPROFILE : env.HOME) || os.homedir();
    this.path = realPathOf(path.resolve(env.TURNBACK_HOME || usualPlace(process.platform, env, this.userHome)));
  }

  static at({ env, gitPath }: DataAddress): DataDirectory {
    return new DataDirectory(env, gitPath);
  }

  get address(): DataAddress {
    return { env: { ...this.env }, gitPath: this.gitPath };
  }

  get stores(): string {
    return path.join(this.path, 'stores');
  }

  /** Creates the directory, private to its owner. */
  ensure(): void {
    fs.mkdirSync(this.path, { recursive: true, mode: 0o700 });
    if (process.platform !== 'win32' && fs.statSync(this.path).mode & 0o077) fs.chmodSync(this.path, 0o700);
  }
}

export function usualPlace(platform: NodeJS.Platform, env: NodeJS.ProcessEnv, home: string): string {
  if (platform === 'win32')
    return path.win32.join(env.LOCALAPPDATA || path.win32.join(home, 'AppData/Local'), 'turnback');
  if (platform === 'darwin') return path.posix.join(home, 'Library/Application Support/turnback');
  const shared = env.XDG_DATA_HOME?.startsWith('/') ? env.XDG_DATA_HOME : path.posix.join(home, '.local/share');
  return path.posix.join(shared, 'turnback');
}
