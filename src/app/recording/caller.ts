// Which process, and which terminal, a hook was called from.
import { agentById, type AgentId } from '../../agents';
import type { Turn } from '../../checkpoints';
import { identifyProcess, readAncestors, type Ancestor, type ProcessIdentity } from '../../system/processes';

export interface Caller {
  owner?: ProcessIdentity;
  terminal?: string;
}

const BY_ANCESTORS = 'pids:';
/** Programs that stand between an agent and its hook, and end with the hook. */
const GO_BETWEEN = /^-?(sh|bash|dash|ash|zsh|ksh|fish|csh|tcsh|nu|pwsh|env|timeout|busybox|bwrap|sandbox-exec)$/;

/** `hook` is the id of the hook's own process. */
export function identifyCaller(agent: AgentId, env: NodeJS.ProcessEnv, hook: number): Caller {
  const ancestors = readAncestors(hook).slice(1);
  // An agent that Claude Code started inherits its variable.
  const told = Number(
    agent === 'claude' ? env.CLAUDE_PID : agentById(agent).config.format === 'plugin' && env.TURNBACK_AGENT_PID,
  );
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
