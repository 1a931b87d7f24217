import os from 'node:os';
import { TurnbackError } from '../errors';
import type { DataDirectory } from '../store/data-directory';
import { Git } from './git';

const OLDEST = { major: 2, minor: 18 };

/** Tells a git that is broken or too old from a fault in what it was asked. */
export async function requireWorkingGit(git: Git): Promise<void> {
  const version = await versionOf(git);
  const [major = 0, minor = 0] = version.split('.').map((part) => parseInt(part));
  if (major > OLDEST.major || (major === OLDEST.major && minor >= OLDEST.minor)) return;
  throw new TurnbackError(
    'no-git',
    `Turnback needs git ${OLDEST.major}.${OLDEST.minor} or newer, and this is ${version}. Update git.`,
  );
}

/** Undefined if git is missing or gives no answer. */
export function gitVersion(data: DataDirectory): Promise<string | undefined> {
  const git = new Git({ program: data.gitPath, env: data.env, cwd: os.tmpdir(), timeoutMs: 10_000 });
  return versionOf(git).catch(() => undefined);
}

async function versionOf(git: Git): Promise<string> {
  const { stdout, stderr } = await git.run(['version'], { mayFail: true });
  const version = /\d+\.\d+\S*/.exec(stdout.toString())?.[0];
  if (version) return version;
  throw new TurnbackError(
    'no-git',
    `Turnback needs git, and the one on PATH does not work: ${stderr.trim().split('\n')[0] ?? ''}`,
  );
}
