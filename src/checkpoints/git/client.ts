// simple-git, for text that no hook waits for. Hooks use `Git` directly: the library takes time to load, and waits
// 50 ms after a command that prints nothing.
import type { SimpleGit } from 'simple-git';
import { Failure } from '../../system/faults';
import { lastLine, type Git } from './git';

/** The lines that git prints. Paths in them are quoted where needed, so that any name survives: see `unquotePath`. */
export async function askGit(git: Git, args: string[]): Promise<string[]> {
  const client = await clientOf(git.with({ config: ['core.quotePath=true'] }));
  try {
    return (await client.raw(args)).split('\n').slice(0, -1);
  } catch (error) {
    const { plugin, message } = error as Error & { plugin?: string };
    if (plugin === 'timeout') throw git.timedOut(args);
    throw new Failure({ kind: 'git-failed', command: args[0] ?? '', output: lastLine(message) });
  }
}

export async function clientOf(git: Git): Promise<SimpleGit> {
  const { simpleGit } = await import('simple-git');
  const { cwd, config = [], timeoutMs } = git.setup;
  return simpleGit({
    baseDir: cwd,
    binary: git.program,
    config,
    timeout: { block: timeoutMs },
    // By default it stops reading soon after git exits, which can cut the output short on a busy machine.
    completion: { onExit: false },
    // By default a git that was killed, or that failed without a message, counts as a success.
    errors: (error, { exitCode }) => error ?? (exitCode === 0 ? undefined : new Error(`exit code ${exitCode}`)),
    allowEnvironment: Object.keys(git.environment),
    allowConfig: config.map((setting) => setting.split('=', 1).join()),
    unsafe: { allowUnsafeCustomBinary: true },
  }).env(git.environment);
}
