import { agentName, MANUAL } from '../app';

// Worktrees and forks.

/** Such as "Claude Code and Codex at work". */
export function atWorkText(agents: string[]): string {
  const names = agents.map((agent) => (agent === MANUAL ? 'a turn by hand' : agentName(agent)));
  return `${names.join(' and ')} at work`;
}
