import type { Turn } from '../checkpoints';

/** The little that views need to know of agents, whose code they may not import. */
export interface AgentFacts {
  nameOf(agent: string): string;
  ranInTerminal(turn: Turn, terminal: { id?: string; pid?: number }): boolean;
}
