import { agentName, MANUAL } from '../app';
import type { Voice } from './phrases';

// Worktrees and forks.

/** Such as "Claude Code and Codex at work". */
export function atWorkText(agents: string[]): string {
  const names = agents.map((agent) => (agent === MANUAL ? 'a turn by hand' : agentName(agent)));
  return `${names.join(' and ')} at work`;
}

export function worktreeRemovedText(folder: string, voice: Voice): string {
  return voice === 'terminal'
    ? `The worktree ${folder} was removed. For 7 days, its recorded work can be read, and taken over with: turnback apply --from`
    : 'For 7 days, its recorded work can be read, and applied to another checkout.';
}
