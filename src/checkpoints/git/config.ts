import os from 'node:os';
import path from 'node:path';
import { digest, readBytes } from '../../system/files';
import { splitNul } from '../../system/paths';
import { ResidentCache } from '../../system/resident-cache';
import type { Git } from './git';
import type { RepositoryLocation } from './repository-location';
import { requireWorkingGit } from './version';

export type GitConfig = ReadonlyMap<string, string>;

/** `files` are all that git's answer depends on, and `contents` is their digest from just before it was asked. */
interface Remembered {
  files: string[];
  contents?: string;
  config: GitConfig;
}

interface Row {
  file: string;
  name: string;
  value: string;
}

const VARIABLES = /^(HOME|XDG_CONFIG_HOME|GIT_\w+)$/;
const remembered = new ResidentCache<Remembered>(1000);

/** A config that git cannot parse counts as empty. A resident process asks git only when a file has changed. */
export async function readConfig(git: Git, location?: RepositoryLocation): Promise<GitConfig> {
  const env = git.environment;
  const key = JSON.stringify([git.program, Object.entries(env).filter(([name]) => VARIABLES.test(name)), location]);
  const known = remembered.get(key);
  const files = known?.files ?? (remembered.isInUse ? usualFiles(git, location) : []);
  const contents = digestOf(files);
  if (known?.contents === contents) return known.config;

  const { ok, stdout } = await git.run(['config', '--list', '--show-origin', '-z'], { mayFail: true });
  if (!ok) await requireWorkingGit(git.with({ variables: { GIT_DIR: os.devNull } }));
  const rows = rowsOf(splitNul(stdout), git.setup.cwd);
  const config = new Map(rows.map(({ name, value }) => [name, value]));
  const all = [...new Set([...files, ...rows.flatMap((row) => filesBehind(row, env))])];
  // A file that is new to the list may have changed while git read it, so it takes one more call to be sure.
  if (ok) remembered.set(key, { files: all, contents: all.length === files.length ? contents : undefined, config });
  return config;
}

/** Git prints each setting after its origin. */
function rowsOf(fields: string[], directory: string): Row[] {
  return fields.flatMap((text, i) => {
    if (i % 2 === 0) return [];
    const file = /^file:(.+)/s.exec(fields[i - 1] ?? '')?.[1];
    const end = text.indexOf('\n');
    const [name, value] = end === -1 ? [text, 'true'] : [text.slice(0, end), text.slice(end + 1)];
    return { file: file === undefined ? '' : path.resolve(directory, file), name, value };
  });
}

/** Git names no file that is missing or empty, and such a file can gain settings. HEAD decides `includeIf onbranch`. */
function usualFiles({ program, environment: env }: Git, location?: RepositoryLocation): string[] {
  const home = env.HOME ?? os.homedir();
  return [
    ...new Set([
      env.GIT_CONFIG_SYSTEM ?? '/etc/gitconfig',
      path.join(program, '../../etc/gitconfig'),
      env.GIT_CONFIG_GLOBAL ?? path.join(home, '.gitconfig'),
      path.join(env.XDG_CONFIG_HOME || path.join(home, '.config'), 'git/config'),
      ...(location ? ['config.worktree', 'HEAD'].map((name) => path.join(location.gitDir, name)) : []),
      ...(location ? [path.join(location.commonDir, 'config')] : []),
    ]),
  ];
}

function filesBehind({ file, name, value }: Row, env: NodeJS.ProcessEnv): string[] {
  if (file === '') return [];
  if (!/^include(if\..*)?\.path$/s.test(name)) return [file];
  const included = value.replace(/^~(?=\/)/, () => env.HOME ?? os.homedir());
  return [file, path.resolve(path.dirname(file), included)];
}

function digestOf(files: string[]): string {
  return files.map((file) => digest(readBytes(file) ?? '')).join();
}
