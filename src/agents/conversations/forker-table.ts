import type { Turn } from '../../checkpoints';
import type { Agent, AgentId } from '../agent';
import { findAgent } from '../agent-table';
import { claudeForker } from './claude-forker';
import { codexForker } from './codex-forker';
import { copilotForker } from './copilot-forker';
import type { Forker } from './forker';
import { opencodeForker } from './opencode-forker';

const FORKERS: Partial<Record<AgentId, Forker>> = {
  claude: claudeForker,
  codex: codexForker,
  copilot: copilotForker,
  opencode: opencodeForker,
};

export function forkerOf(turn: Pick<Turn, 'agent'>): { agent: Agent; forker: Forker } | undefined {
  const agent = findAgent(turn.agent);
  const forker = agent && FORKERS[agent.id];
  return forker && { agent, forker };
}

export function canFork(turn: Pick<Turn, 'agent'>): boolean {
  return forkerOf(turn) !== undefined;
}
