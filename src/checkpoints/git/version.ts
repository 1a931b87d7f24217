import os from 'node:os';
import { Failure } from '../../system/faults';
import { Git } from './git';

const OLDEST = { major: 2, minor: 18 };

/** Throws if git is broken or too old. Call it before blaming the store for a failure of git. */
export async function requireWorkingGit(git: Git): Promise<void> {
  const version = await versionOf(git);
  const [major = 0, minor = 0] = version.split('.').map((part) => parseInt(part));
  if (major > OLDEST.major || (major === OLDEST.major && minor >= OLDEST.minor)) return;
  throw new Failure({ kind: 'old-git', version, oldest: `${OLDEST.major}.${OLDEST.minor}` });
}

/** Undefined if git is missing or gives no answer. */
export function gitVersion({
  gitPath,
  env,
}: {
  gitPath?: string;
  env: NodeJS.ProcessEnv;
}): Promise<string | undefined> {
  const git = new Git({ program: gitPath, env, cwd: os.tmpdir(), timeoutMs: 10_000 });
  return versionOf(git).catch(() => undefined);
}

async function versionOf(git: Git): Promise<string> {
  const { stdout, stderr } = await git.run(['version'], { mayFail: true });
  const version = /\d+\.\d+\S*/.exec(stdout.toString())?.[0];
  if (version) return version;
  throw new Failure({ kind: 'broken-git', output: stderr.trim().split('\n')[0] ?? '' });
}
