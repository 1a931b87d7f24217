// Which process, and which terminal, a hook was called from.
import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { identifyProcess, readText, type ProcessIdentity, type Turn } from '../checkpoints';
import type { AgentId } from './agent';

export interface Caller {
  owner?: ProcessIdentity;
  terminal?: string;
}

interface Ancestor {
  pid: number;
  parent: number;
  name: string;
}

const MOST_ANCESTORS = 12;
const BY_ANCESTORS = 'pids:';
/** Programs that stand between an agent and its hook, and end with the hook. */
const GO_BETWEEN = /^-?(sh|bash|dash|ash|zsh|ksh|fish|csh|tcsh|nu|pwsh|env|timeout|busybox|bwrap|sandbox-exec)$/;

export function identifyCaller(agent: AgentId, env: NodeJS.ProcessEnv): Caller {
  const ancestors = readAncestors();
  // An agent that Claude Code started inherits its variable.
  const told = Number({ claude: env.CLAUDE_PID, opencode: env.TURNBACK_AGENT_PID }[agent as string]);
  const pid = Number.isInteger(told) && told > 0 ? told : ancestors.find(({ name }) => !GO_BETWEEN.test(name))?.pid;
  return { owner: pid === undefined ? undefined : identifyProcess(pid), terminal: terminalOf(env, ancestors) };
}

export function currentTerminal(env: NodeJS.ProcessEnv): string | undefined {
  return env.TURNBACK_TERMINAL || terminalOf(env, readAncestors());
}

/** `id` is the terminal's `TURNBACK_TERMINAL`, and `pid` its shell's. */
export function ranInTerminal(turn: Pick<Turn, 'terminal'>, { id, pid }: { id?: string; pid?: number }): boolean {
  if (!turn.terminal?.startsWith(BY_ANCESTORS)) return id !== undefined && turn.terminal === id;
  return turn.terminal.slice(BY_ANCESTORS.length).split(',').includes(String(pid));
}

function terminalOf(env: NodeJS.ProcessEnv, ancestors: Ancestor[]): string | undefined {
  if (env.TURNBACK_TERMINAL) return env.TURNBACK_TERMINAL;
  return ancestors.length > 0 ? BY_ANCESTORS + ancestors.map(({ pid }) => pid).join(',') : undefined;
}

/** Nearest first. Windows has no cheap way to tell. */
function readAncestors(): Ancestor[] {
  if (process.platform === 'win32') return [];
  const lookUp = process.platform === 'linux' ? fromProcFileSystem : fromProcessList();
  const ancestors: Ancestor[] = [];
  for (let next = lookUp(process.ppid); next && ancestors.length < MOST_ANCESTORS; next = lookUp(next.parent)) {
    ancestors.push(next);
  }
  return ancestors;
}

function fromProcFileSystem(pid: number): Ancestor | undefined {
  const match = /^\d+ \((.*)\) \S (\d+)/s.exec(readText(`/proc/${pid}/stat`) ?? '');
  return match ? { pid, name: match[1] ?? '', parent: Number(match[2]) } : undefined;
}

function fromProcessList(): (pid: number) => Ancestor | undefined {
  try {
    const list = execFileSync('/bin/ps', ['-Ao', 'pid=,ppid=,comm='], { encoding: 'utf8', timeout: 500 });
    const all = [...list.matchAll(/^ *(\d+) +(\d+) (.*)$/gm)].map(([, pid, parent, program = '']) => ({
      pid: Number(pid),
      parent: Number(parent),
      name: path.basename(program.trim()),
    }));
    return (pid) => all.find((found) => found.pid === pid && pid > 0);
  } catch {
    return () => undefined;
  }
}
