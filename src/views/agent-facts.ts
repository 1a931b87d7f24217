import type { History, Store, Turn } from '../checkpoints';

/** The little that views need to know of agents, whose code they may not import. */
export interface AgentFacts {
  nameOf(agent: string): string;
  ranInTerminal(turn: Turn, terminal: { id?: string; pid?: number }): boolean;
  readBranches(store: Store, history: History): ChatBranch[];
  previewOf(store: Store, turn: number, side: 'before' | 'after'): string | undefined;
  previewNote(store: Store): string | undefined;
}

/** A fork or a rewind of the chat `from`, before the prompt of `turn`. */
export interface ChatBranch {
  kind: 'fork' | 'rewind';
  at: number;
  turn: number;
  from: string;
  /** The new chat, its title, and the turns that it begins with. */
  chat?: string;
  title: string;
  carried: Turn[];
  /** The restore that went with a rewind, and the turns that it left behind. */
  operation?: number;
  rewound: number[];
  canRedo: boolean;
}
