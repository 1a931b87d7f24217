// Runs other people's programs. Arguments never pass through a shell.
import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import path from 'node:path';
import { Failure, type Fault } from './faults';
import { findProgram } from './find-program';
import { RunningProgram, type Launch } from './running-program';
import { readText } from './text';

/** On Windows npm installs a batch file, which would read a prompt as shell text. This runs what it points to. */
export function withoutShell(launch: Launch, env: NodeJS.ProcessEnv): Launch {
  if (!launch.command.endsWith('.cmd')) return launch;
  const inner = /"%~?dp0%?\\([^"]+)"\s+%\*/.exec(readText(launch.command) ?? '')?.[1];
  if (inner === undefined) throw new Failure({ kind: 'needs-shell', command: launch.command });
  const target = path.join(path.dirname(launch.command), ...inner.split('\\'));
  if (target.endsWith('.exe')) return { ...launch, command: target };
  const node = findProgram(env, ['node']);
  if (node === undefined) throw new Failure({ kind: 'needs-shell', command: launch.command });
  return { ...launch, command: node, args: [target, ...launch.args] };
}

/** Stops the program, and what it started, once `work` is done, the time is up or this process is told to end. */
export async function withProgram<T>(
  launch: Launch,
  env: NodeJS.ProcessEnv,
  seconds: number,
  work: (child: ChildProcessWithoutNullStreams) => Promise<T>,
): Promise<T> {
  const name = path.basename(launch.command);
  const program = new RunningProgram(withoutShell(launch, env), env);
  const { child } = program;
  let complaint = '';
  let timer;
  child.stdin.on('error', () => undefined);
  child.stderr.on('data', (chunk: Buffer) => (complaint = (complaint + chunk.toString()).slice(-300)));
  const failure = new Promise<never>((_resolve, reject) => {
    const fail = (fault: Fault): void => reject(new Failure(fault));
    timer = setTimeout(() => fail({ kind: 'program-timeout', program: name, seconds }), seconds * 1000);
    program.onInterrupt = () => fail({ kind: 'program-interrupted', program: name });
    child.on('error', (error) => fail({ kind: 'program-not-started', program: name, reason: error.message }));
    child.on('close', (exitCode) => {
      if (exitCode !== 0) fail({ kind: 'program-failed', program: name, output: complaint.trim(), exitCode });
    });
  });
  try {
    return await Promise.race([failure, work(child)]);
  } finally {
    clearTimeout(timer);
    await program.stop();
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
