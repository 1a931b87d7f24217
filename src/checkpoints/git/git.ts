import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { pipeline, Readable } from 'node:stream';
import { Failure, hasCode } from '../../system/faults';
import { withAbsolutePath } from '../../system/find-program';

export interface GitSetup {
  /** An absolute path. Undefined if there is no git. */
  program: string | undefined;
  /** The caller's environment. Git's own variables in it are dropped, except those that locate its config. */
  env: NodeJS.ProcessEnv;
  /** A directory that exists and lies outside any project. */
  cwd: string;
  /** How long git may run without printing anything. */
  timeoutMs: number;
  variables?: Record<string, string>;
  config?: string[];
}

export interface RunOptions {
  input?: string | Buffer | Readable;
  /** Receives the output in chunks. `stdout` is then empty. */
  onData?: (chunk: Buffer) => void;
  mayFail?: boolean;
}

export interface GitResult {
  ok: boolean;
  /** A signal ended git, so the failure does not mean that the request or the data was bad. */
  killed: boolean;
  stdout: Buffer;
  stderr: string;
}

const KEPT_VARIABLES = /^GIT_(CONFIG_(GLOBAL|SYSTEM|NOSYSTEM)|EXEC_PATH)$/i;

/** No locks on the user's index, no fetches, no prompts, no translations, and no wildcards in paths. */
const FIXED_VARIABLES = {
  LC_ALL: 'C',
  GIT_OPTIONAL_LOCKS: '0',
  GIT_NO_LAZY_FETCH: '1',
  GIT_ALLOW_PROTOCOL: 'none',
  GIT_NO_REPLACE_OBJECTS: '1',
  GIT_TERMINAL_PROMPT: '0',
  GIT_LITERAL_PATHSPECS: '1',
};

/** Runs git with a fixed environment, on bytes and streams. `askGit` builds on it for text. */
export class Git {
  constructor(readonly setup: GitSetup) {}

  get program(): string {
    if (this.setup.program === undefined) throw new Failure({ kind: 'no-git' });
    return this.setup.program;
  }

  get timeoutMs(): number {
    return this.setup.timeoutMs;
  }

  with(extra: Partial<GitSetup>): Git {
    const { variables, config = [] } = this.setup;
    return new Git({
      ...this.setup,
      ...extra,
      variables: { ...variables, ...extra.variables },
      config: [...config, ...(extra.config ?? [])],
    });
  }

  async output(args: string[], input?: string | Buffer): Promise<Buffer> {
    return (await this.run(args, { input })).stdout;
  }

  run(args: string[], { input, onData, mayFail }: RunOptions = {}): Promise<GitResult> {
    return new Promise((resolve, reject) => {
      const child = this.start(args);
      const chunks: Buffer[] = [];
      let stderr = '';
      const timer = setTimeout(() => {
        stop(child);
        reject(this.timedOut(args));
      }, this.timeoutMs);
      child.stdout.on('data', (chunk: Buffer) => {
        timer.refresh();
        if (onData) onData(chunk);
        else chunks.push(chunk);
      });
      child.stderr.on('data', (chunk: Buffer) => {
        timer.refresh();
        stderr = (stderr + chunk.toString()).slice(-2000);
      });
      child.on('error', (error) => {
        clearTimeout(timer);
        reject(explainSpawnError(error));
      });
      child.on('close', (code) => {
        clearTimeout(timer);
        // Git's own codes end at 129. A wrapper script reports a signal as a higher one.
        const killed = code === null || code > 129;
        if (code === 0 || mayFail) resolve({ ok: code === 0, killed, stdout: Buffer.concat(chunks), stderr });
        else reject(new Failure({ kind: 'git-failed', command: args[0] ?? '', output: lastLine(stderr) }));
      });
      if (input instanceof Readable) pipeline(input, child.stdin, () => undefined);
      else child.stdin.end(input);
    });
  }

  /** For a long-lived git that answers requests. The caller must enforce the time limit. */
  start(args: string[]): ChildProcessWithoutNullStreams {
    const config = (this.setup.config ?? []).flatMap((setting) => ['-c', setting]);
    const options = { cwd: this.setup.cwd, env: this.environment, windowsHide: true };
    const child = spawn(this.program, [...config, ...args], options);
    // When git stops reading early, its exit code tells why.
    child.stdin.on('error', () => undefined);
    return child;
  }

  timedOut(args: string[]): Failure {
    return new Failure({ kind: 'git-timeout', command: args[0] ?? '', seconds: this.timeoutMs / 1000 });
  }

  get environment(): NodeJS.ProcessEnv {
    return { ...inheritedFrom(withAbsolutePath(this.setup.env)), ...FIXED_VARIABLES, ...this.setup.variables };
  }
}

function inheritedFrom(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !/^GIT_/i.test(name) || KEPT_VARIABLES.test(name)));
}

export function stop(child: ChildProcessWithoutNullStreams): void {
  child.kill('SIGKILL');
  // If git is a wrapper script, its children still hold the pipes, which would keep this process running.
  for (const pipe of [child.stdin, child.stdout, child.stderr]) pipe.destroy();
}

export function explainSpawnError(error: Error): Error {
  return hasCode(error, 'ENOENT', 'EACCES') ? new Failure({ kind: 'no-git' }) : error;
}

export function lastLine(stderr: string): string {
  return stderr.trim().split('\n').at(-1) ?? '';
}
