import { TurnbackError } from '../errors';
import type { Git } from './git';

const OLDEST = { major: 2, minor: 18 };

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
