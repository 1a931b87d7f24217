import os from 'node:os';
import { TurnbackError } from '../errors';
import type { DataDirectory } from '../store/data-directory';
import { Git } from './git';

const OLDEST = { major: 2, minor: 18 };

/** Undefined if git is missing or gives no answer. */
export async function gitVersion(data: DataDirectory): Promise<string | undefined> {
  try {
    const client = await new Git({
      program: data.gitPath,
      env: data.env,
      cwd: os.tmpdir(),
      timeoutMs: 10_000,
    }).client();
    const { installed, major, minor, patch } = await client.version();
    return installed ? `${major}.${minor}.${patch}` : undefined;
  } catch {
    return undefined;
  }
}

/** Tells a git that is broken or too old from a fault in what it was asked. */
export async function requireWorkingGit(git: Git): Promise<void> {
  const { stdout, stderr } = await git.run(['version'], { mayFail: true });
  const [version, major, minor] = /(\d+)\.(\d+)\S*/.exec(stdout.toString()) ?? [];
  if (!version)
    throw new TurnbackError(
      'no-git',
      `Turnback needs git, and the one on PATH does not work: ${stderr.trim().split('\n')[0] ?? ''}`,
    );
  if (Number(major) > OLDEST.major || (Number(major) === OLDEST.major && Number(minor) >= OLDEST.minor)) return;
  throw new TurnbackError(
    'no-git',
    `Turnback needs git ${OLDEST.major}.${OLDEST.minor} or newer, and this is ${version}. Update git.`,
  );
}
