import type { SimpleGit } from 'simple-git';
import type { Git } from './git';

/** simple-git, for queries and upkeep whose output is text. It is too slow to load and to finish for a checkpoint. */
export async function clientOf(git: Git): Promise<SimpleGit> {
  const { simpleGit } = await import('simple-git');
  const { cwd, config = [], timeoutMs } = git.setup;
  return simpleGit({
    baseDir: cwd,
    binary: git.program,
    config,
    trimmed: true,
    timeout: { block: timeoutMs },
    allowEnvironment: Object.keys(git.environment),
    allowConfig: config.map((setting) => setting.split('=', 1).join()),
    unsafe: { allowUnsafeCustomBinary: true },
  }).env(git.environment);
}
