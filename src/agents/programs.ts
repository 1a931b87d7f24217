// Runs other people's programs. Arguments never pass through a shell.
import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import path from 'node:path';
import { readText, TurnbackError } from '../checkpoints';
import { findProgram } from './find-program';

export interface Launch {
  command: string;
  args: string[];
  cwd: string;
}

/** On Windows npm installs a batch file, which would read a prompt as shell text. This runs what it points to. */
export function withoutShell(launch: Launch, env: NodeJS.ProcessEnv): Launch {
  if (!launch.command.endsWith('.cmd')) return launch;
  const inner = /"%~?dp0%?\\([^"]+)"\s+%\*/.exec(readText(launch.command) ?? '')?.[1];
  if (inner === undefined)
    throw new TurnbackError('unsupported', `${launch.command} cannot be started without a shell.`);
  const target = path.join(path.dirname(launch.command), ...inner.split('\\'));
  if (target.endsWith('.exe')) return { ...launch, command: target };
  return { ...launch, command: findProgram(env, ['node']) ?? 'node', args: [target, ...launch.args] };
}

/** Stops the program, and what it started, once `work` is done or the time is up. */
export async function withProgram<T>(
  launch: Launch,
  env: NodeJS.ProcessEnv,
  seconds: number,
  work: (child: ChildProcessWithoutNullStreams) => Promise<T>,
): Promise<T> {
  const { command, args, cwd } = withoutShell(launch, env);
  const ownGroup = process.platform !== 'win32';
  const child = spawn(command, args, { cwd, env: { ...env, PWD: cwd }, detached: ownGroup, windowsHide: true });
  const name = path.basename(launch.command);
  let complaint = '';
  let timer;
  child.stdin.on('error', () => undefined);
  child.stderr.on('data', (chunk: Buffer) => (complaint = (complaint + chunk.toString()).slice(-300)));
  const failure = new Promise<never>((_resolve, reject) => {
    timer = setTimeout(
      () => reject(new TurnbackError('timeout', `${name} gave no answer in ${seconds} s.`)),
      seconds * 1000,
    );
    child.on('error', (error) => reject(new TurnbackError('failed', `${name} did not start: ${error.message}.`)));
    child.on('close', (code) => {
      if (code !== 0)
        reject(new TurnbackError('failed', `${name} failed: ${complaint.trim() || `exit code ${String(code)}.`}`));
    });
  });
  try {
    return await Promise.race([failure, work(child)]);
  } finally {
    clearTimeout(timer);
    await stop(child, ownGroup);
  }
}

/** Its standard output. */
export function runProgram(launch: Launch, env: NodeJS.ProcessEnv, { seconds = 60, input = '' } = {}): Promise<string> {
  return withProgram(launch, env, seconds, (child) => {
    const chunks: Buffer[] = [];
    child.stdout.on('data', (chunk: Buffer) => chunks.push(chunk));
    child.stdin.end(input);
    return new Promise((resolve) =>
      child.on('close', (code) => code === 0 && resolve(Buffer.concat(chunks).toString())),
    );
  });
}

/** Waits for the end, since the next copy of an agent may need what this one holds. */
async function stop(child: ChildProcessWithoutNullStreams, ownGroup: boolean): Promise<void> {
  const { pid } = child;
  if (pid === undefined || child.exitCode !== null || child.signalCode !== null) return;
  const signal = (name: NodeJS.Signals): void => {
    try {
      process.kill(ownGroup ? -pid : pid, name);
    } catch {
      // It has ended by itself.
    }
  };
  const ended = new Promise((resolve) => child.on('exit', resolve));
  const timer = setTimeout(() => signal('SIGKILL'), 3000);
  child.stdin.end();
  signal('SIGTERM');
  await ended;
  clearTimeout(timer);
  child.stdout.destroy();
  child.stderr.destroy();
}
