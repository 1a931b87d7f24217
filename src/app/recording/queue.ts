// A chat's events take effect one at a time, in order. Each is on disk until it has, so one whose hook ran out of
// time, or was killed, is finished by another process.
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { agentsFile, type AgentEvent, type AgentId } from '../../agents';
import type { DataDirectory } from '../../checkpoints';
import { fingerprintOf, namesIn, readRecord, realPathOf, remove, replaceFile, statOf } from '../../system/files';
import { withLock } from '../../system/lock';
import { isAlive, type ProcessIdentity } from '../../system/processes';
import type { Caller } from './caller';
import { chatKey } from './chat-memory';
import type { ToldComments } from './comments';

export interface Delivery {
  agent: AgentId;
  event: AgentEvent;
  cwd: string;
  caller: Caller;
  at: number;
  /** The hook that holds the agent back, and until when. */
  hook: ProcessIdentity;
  deadline: number;
  /** Each file that a tool is about to write, as it was then. */
  targets: { path: string; stamp: string }[];
  /** The reply tells the model of the operations up to this time. */
  toldUntil?: number;
  /** And of these comments. */
  toldComments?: ToldComments;
}

/** `late`: the agent has gone on since. */
export type Handler<Result> = (delivery: Delivery, late: boolean) => Promise<Result>;

const LOCK_WAIT_MS = 3600_000;
/** Past its deadline by this much, a process with the hook's id is some other process. */
const EXIT_MS = 5000;

/** Returns the event's ticket. Tickets of one chat sort in the order in which their hooks started. */
export function enqueue(data: DataDirectory, delivery: Delivery): string {
  const ticket = `${chatKey(delivery.agent, delivery.event.chat)}.${delivery.at}.${delivery.hook.pid}.json`;
  replaceFile(queueFile(data, ticket), JSON.stringify(delivery));
  return ticket;
}

/** Handles the chat's events up to this one. Undefined if another process handled it. */
export async function settle<Result>(
  data: DataDirectory,
  ticket: string,
  handle: Handler<Result>,
): Promise<Result | undefined> {
  const key = ticket.slice(0, ticket.indexOf('.'));
  while (statOf(queueFile(data, ticket))) {
    const done = await withChatLock(data, key, async () => {
      const waiting = namesIn(queueFile(data)).filter((name) => name.startsWith(key) && name.endsWith('.json'));
      for (const name of waiting.sort().filter((other) => other <= ticket)) {
        const delivery = readRecord<Delivery>(queueFile(data, name), 'event', 'hook');
        const mine = name === ticket && delivery?.hook.pid === process.pid;
        if (delivery && !mine && isWaiting(delivery)) break;
        const result = await (delivery ? handle(delivery, !mine) : Promise.resolve(undefined)).finally(() =>
          remove(queueFile(data, name)),
        );
        if (name === ticket) return { result };
      }
      return undefined;
    });
    if (done) return done.result;
    await sleep(5);
  }
  return undefined;
}

/** Held while an event of the chat with this key takes effect. */
export function withChatLock<T>(data: DataDirectory, key: string, work: () => Promise<T> | T): Promise<T> {
  fs.mkdirSync(queueFile(data), { recursive: true, mode: 0o700 });
  return withLock(queueFile(data, `${key}.lock`), LOCK_WAIT_MS, work);
}

/** Tells whether a tool has written its target, through any link, since its event was queued. */
export function stampOfTarget(file: string): string {
  try {
    return fingerprintOf(realPathOf(file)) ?? 'absent';
  } catch {
    return 'unreadable';
  }
}

export function isWaiting({ hook, deadline }: Delivery): boolean {
  return Date.now() < deadline + EXIT_MS && isAlive(hook) !== false;
}

function queueFile(data: DataDirectory, ...names: string[]): string {
  return agentsFile(data, 'queue', ...names);
}
