import { TurnbackError } from '../errors';
import { isLinkedWorktree } from '../git/repository-location';
import { ancestorsOf, relativeTo } from '../paths';
import { count, headline } from '../phrases';
import { holdsOn, isAbandoned, releaseFolder } from '../store/activity';
import { listStores } from '../store/find-store';
import { readHistory, readRecent } from '../store/journal';
import { FORMAT, type Store } from '../store/store';
import { endTurns } from '../turns';

/** Refuses while an agent is at work in this folder, one inside it or one around it. */
export function requireIdle(store: Store): void {
  for (const other of overlapping(store)) {
    const turn = readRecent(other).running.find((running) => !isAbandoned(running));
    const [hold] = holdsOn(other);
    const id = turn?.chat ?? hold?.chat;
    if (id === undefined) continue;
    const title = readHistory(other).chats.find((chat) => chat.id === id)?.title;
    const chat = title ? `the chat "${headline(title)}" (${id})` : `the chat "${id}"`;
    const prompt = turn?.prompt && turn.prompt !== title ? ` on "${headline(turn.prompt)}"` : '';
    const work = turn
      ? `is still working${prompt}, last active ${ago(turn.lastEventAt)}`
      : `is busy (${hold?.reason ?? ''})`;
    const where = other.id === store.id ? '' : ` in ${other.folder}`;
    throw new TurnbackError(
      'busy',
      `Nothing was changed: ${chat}${where} ${work}. Wait for it, or end its turn if it has stopped.`,
    );
  }
}

export async function endRunningTurns(store: Store): Promise<void> {
  for (const other of overlapping(store)) {
    for (const hold of holdsOn(other)) releaseFolder(other, hold.chat);
    if (readRecent(other).running.length > 0) await endTurns(other, () => true, { state: 'interrupted', late: true });
  }
}

function overlapping(store: Store): Store[] {
  const holds = (outer: Store, inner: Store): boolean => {
    const path = relativeTo(outer.folder, inner.folder);
    return !!path && ![...ancestorsOf(path), path].some((folder) => isLinkedWorktree(`${outer.folder}/${folder}`));
  };
  const others = listStores(store.data).filter((other) => holds(store, other) || holds(other, store));
  return [store, ...others.filter((other) => other.format <= FORMAT && !other.isRemoved)];
}

function ago(time: number): string {
  const minutes = Math.floor((Date.now() - time) / 60_000);
  if (minutes < 1) return 'just now';
  return `${minutes < 120 ? count(minutes, 'minute') : count(Math.floor(minutes / 60), 'hour')} ago`;
}
