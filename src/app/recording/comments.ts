// Which comments go with a chat's prompt, and when they count as heard.
import path from 'node:path';
import { findAgent, type Agent, type AgentEvent } from '../../agents';
import {
  changeComments,
  isAbandoned,
  placeComments,
  readHistory,
  readRecent,
  storeById,
  type DataDirectory,
  type History,
  type LineComment,
  type PlacedComment,
  type Store,
  type Turn,
} from '../../checkpoints';
import { isInPrompt, reviewMessage } from '../review/comment-message';
import { readMemory } from './chat-memory';

/** The comments that a hook's reply holds, by store. */
export type ToldComments = { store: string; ids: string[] }[];

export interface CommentsToTell {
  text?: string;
  told: ToldComments;
  /** How many did not fit. */
  left: number;
}

/** An agent that cannot hear at its prompt hears at the first chance in that turn. */
export async function commentsToTell(
  agent: Agent,
  event: AgentEvent,
  stores: Store[],
): Promise<CommentsToTell | undefined> {
  const isPrompt = event.kind === 'prompt';
  const canHear = agent.hears.includes(event.kind) && (isPrompt || !agent.hears.includes('prompt'));
  if (!isPrompt && !canHear) return undefined;
  const due: (PlacedComment & { store: string })[] = [];
  for (const store of stores) {
    const isNews = ({ toldTo }: LineComment): boolean => isPrompt || toldTo !== event.chat;
    if (!readRecent(store).comments.some(isNews)) continue;
    const history = readHistory(store);
    const ids = history.pendingComments
      .filter((comment) => isNews(comment) && isFor(store, history, comment, event.chat))
      .map(({ id }) => id);
    for (const comment of await placeComments(store, ids)) {
      const place = store === stores[0] ? comment.path : path.join(store.folder, comment.path);
      due.push({ ...comment, path: place, store: store.id });
    }
  }
  const typed = new Set(due.filter((comment) => isPrompt && isInPrompt(comment, event.prompt)));
  const message = canHear ? reviewMessage(due.filter((comment) => !typed.has(comment))) : undefined;
  const told = due.filter((comment) => typed.has(comment) || message?.ids.includes(comment.id));
  if (told.length === 0) return undefined;
  return {
    text: message?.text,
    told: stores.map(({ id }) => ({
      store: id,
      ids: told.filter(({ store }) => store === id).map((comment) => comment.id),
    })),
    left: message?.left ?? 0,
  };
}

export async function noteTold(data: DataDirectory, chat: string, told: ToldComments = []): Promise<void> {
  for (const { store: id, ids } of told) {
    const store = storeById(data, id);
    if (store) await changeComments(store, ids, { toldTo: chat });
  }
}

/** The chat's turn has ended normally, so what it was told is in the model's history. */
export function noteHeard(store: Store, chat: string): Promise<void> {
  const heard = readRecent(store).comments.filter(({ toldTo }) => toldTo === chat);
  return changeComments(
    store,
    heard.map(({ id }) => id),
    { isDelivered: true },
  );
}

function isFor(store: Store, history: History, { chat: meant, toldTo }: LineComment, chat: string): boolean {
  const isAtWorkOnIt = (turn: Turn): boolean => turn.chat === toldTo && turn.chat !== chat && !isAbandoned(turn);
  if (history.running.some(isAtWorkOnIt)) return false;
  const last = history.turns.findLast((turn) => turn.chat === meant);
  if (!last || meant === chat) return true;
  const agent = findAgent(last.agent);
  return !agent?.hears.length || isAbandoned(last) || readMemory(store.data, agent.id, last.chat).hasEnded === true;
}
