import { readHistory, type Operation, type Store } from '../checkpoints';
import { agentName, findAgent } from './agent-table';
import { noticeText } from './notice';

const OPEN_CHAT_MS = 24 * 3600_000;

/** The notice of an operation, for the person to paste into recent chats that no hook can tell. */
export function noticeToCopy(store: Store, operation: Operation): { agents: string[]; text: string } | undefined {
  const recent = readHistory(store).turns.filter(
    (turn) => turn.kind === 'turn' && turn.lastEventAt > operation.at - OPEN_CHAT_MS,
  );
  const deaf = recent.map(({ agent }) => agent).filter((agent) => !findAgent(agent)?.hears.length);
  const agents = [...new Set(deaf.map((agent) => (agent === 'manual' ? 'your agent' : agentName(agent))))];
  return agents.length > 0 ? { agents, text: noticeText(store, [{ store, operations: [operation] }]) } : undefined;
}
