// Prompts that lie outside every store: that of a turn whose first checkpoint failed, and events that no hook finished.
import path from 'node:path';
import { agentsFile } from '../../agents';
import type { Store, Turn } from '../../checkpoints';
import { namesIn, readRecord, realPathOf, remove, replaceFile } from '../../system/files';
import { relativeTo } from '../../system/paths';
import type { ChatMemory } from './chat-memory';
import { isWaiting, withChatLock, type Delivery } from './queue';

/** Which chats' text is meant. With `turn`, only what belongs to that one. */
export interface ChatText {
  store: Store;
  /** Missing for every chat of the folder. */
  chat?: string;
  turn?: Turn;
}

export function hasUnrecordedPrompt(text: ChatText): boolean {
  return memoryFiles(text).length + queueFiles(text).length > 0;
}

export async function forgetUnrecordedPrompts(text: ChatText): Promise<void> {
  const { data } = text.store;
  const locked = (file: string, work: () => void): Promise<void> =>
    withChatLock(data, path.basename(file).split('.', 1).join(), work);
  for (const file of queueFiles(text)) await locked(file, () => remove(file));
  for (const file of memoryFiles(text))
    await locked(file, () => {
      const memory = readRecord<ChatMemory>(file, 'stores');
      if (!file.endsWith('.json')) return remove(file);
      if (!memory?.turn?.unrecorded) return;
      // The rest stays, so that a later checkpoint is still not taken for the state before the turn.
      memory.turn.unrecorded.origin.prompt = '';
      memory.turn.promptDigest = '';
      replaceFile(file, JSON.stringify(memory), { durable: true });
    });
}

function memoryFiles(text: ChatText): string[] {
  return filesIn(text.store, 'chats').filter((file) => {
    const memory = readRecord<ChatMemory>(file, 'stores');
    const origin = memory?.turn?.unrecorded?.origin;
    if (!origin?.prompt || (text.turn && text.turn.prompt !== origin.prompt)) return false;
    return text.chat === undefined
      ? memory?.stores.includes(text.store.id) === true || isInside(text.store, origin.details?.cwd)
      : text.chat === origin.chat;
  });
}

function queueFiles({ store, chat, turn }: ChatText): string[] {
  return filesIn(store, 'queue').filter((file) => {
    const delivery = readRecord<Delivery>(file, 'event', 'hook');
    if (!delivery || isWaiting(delivery) || delivery.at > (turn?.endedAt ?? Infinity)) return false;
    return chat === undefined ? isInside(store, delivery.cwd) : delivery.event.chat === chat;
  });
}

function isInside({ folder }: Store, directory: string | undefined): boolean {
  return directory !== undefined && relativeTo(folder, realPathOf(directory)) !== undefined;
}

function filesIn({ data }: Store, directory: string): string[] {
  return namesIn(agentsFile(data, directory)).map((name) => agentsFile(data, directory, name));
}
