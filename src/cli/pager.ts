import { spawn, spawnSync } from 'node:child_process';
import path from 'node:path';
import { Writable } from 'node:stream';
import type { DataDirectory } from '../app';
import { findProgram, isProgram, withAbsolutePath } from '../system/find-program';

interface Pager {
  input: Writable;
  closed: Promise<unknown>;
}

/** As git sets them: quit if it all fits on the screen, show colour, and leave the text there afterwards. */
const PAGER_DEFAULTS = { LESS: 'FRX', LV: '-c' };

/** On a terminal, sends what `write` writes through the person's pager, and waits until they have left it. */
export async function paged<T>(
  data: DataDirectory,
  write: (output: Writable) => Promise<T> | T,
  { fromEnd = false } = {},
): Promise<T> {
  const command = isFullTerminal(data.env) ? pagerCommand(data) : undefined;
  if (command === undefined) return write(process.stdout);
  let pager: Pager | undefined;
  const output = new Writable({
    write(chunk: Buffer, _, done) {
      // Started late, so that an error or an empty result is never shown in a pager.
      pager ??= startPager(command, data.env, fromEnd);
      // A pager that has been left is no failure.
      pager.input.write(chunk, () => done());
    },
  });
  try {
    return await write(output);
  } finally {
    await new Promise((resolve) => output.end(resolve));
    pager?.input.end();
    await pager?.closed;
  }
}

function isFullTerminal({ TERM }: NodeJS.ProcessEnv): boolean {
  return process.stdout.isTTY && TERM !== 'dumb' && (Boolean(TERM) || process.platform === 'win32');
}

/** Undefined for none, and for one that is not installed, which would swallow the output. */
function pagerCommand(data: DataDirectory): string | undefined {
  const command = (data.env.TURNBACK_PAGER ?? gitsPager(data)).trim();
  if (command === '' || command === 'cat') return undefined;
  const program = /^[\w./-]+(?=\s|$)/.exec(command)?.[0];
  if (program === undefined) return command;
  return (program.includes('/') ? isProgram(program) : findProgram(data.env, [program])) ? command : undefined;
}

/** Git is asked outside any repository, whose settings an agent may have written. */
function gitsPager({ gitPath, env }: DataDirectory): string {
  const options = { cwd: path.parse(process.execPath).root, env: { ...env, GIT_DIR: undefined }, timeout: 5000 };
  const answer = gitPath === undefined ? undefined : spawnSync(gitPath, ['var', 'GIT_PAGER'], options);
  return answer?.status === 0 ? answer.stdout.toString() : (env.PAGER ?? 'less');
}

function startPager(command: string, given: NodeJS.ProcessEnv, fromEnd: boolean): Pager {
  const env = { ...PAGER_DEFAULTS, ...withAbsolutePath(given) };
  if (fromEnd) env.LESS += ' +G';
  // Ctrl+C belongs to the pager. A shell that died of it would leave the pager and the prompt on one terminal.
  const script = process.platform === 'win32' ? command : `trap : INT; ${command}`;
  const child = spawn(script, { shell: true, env, stdio: ['pipe', 'inherit', 'inherit'] });
  const ignore = (): void => undefined;
  process.on('SIGINT', ignore);
  child.stdin.on('error', ignore);
  const closed = new Promise((resolve) => child.on('exit', resolve).on('error', resolve));
  return { input: child.stdin, closed: closed.finally(() => process.off('SIGINT', ignore)) };
}
