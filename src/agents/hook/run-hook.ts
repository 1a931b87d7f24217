import fs from 'node:fs';
import path from 'node:path';
import {
  DataDirectory,
  identifyProcess,
  isLinkedWorktree,
  knownStoreFor,
  messageOf,
  readHistory,
  readRecent,
  readSettings,
  relativeTo,
  touchTurn,
  upwardsFrom,
  type Operation,
  type Store,
} from '../../checkpoints';
import { noteEvent, noteFailure } from '../activity';
import { HOOK_TIMEOUT_SECONDS, type Agent, type Message } from '../agent';
import { findAgent } from '../agent-table';
import { JOBS, startInBackground } from '../background';
import { identifyCaller } from '../caller';
import type { AgentEvent } from '../event';
import { noticeText } from '../notice';
import { Payload } from '../payload';
import { inMainChat, storesOf, type ChatMemory } from './chat-memory';
import { deliver, failureWarning } from './deliver';
import { enqueue, fingerprintOf } from './queue';
import { readInput } from './read-input';

interface Recording {
  firstStore?: Store;
  mayOpenTurn: boolean;
  toldUntil?: number;
  bundleDirectory: string;
}

/** The share of an agent's timeout that a hook may use. The rest is for starting and stopping. */
const USABLE_TIME = 0.6;
/** Stands in for a prompt while recording is off, so that none reaches the disk. */
const UNRECORDED_PROMPT = '(not recorded)';
/** The events at which a turn can start. */
const OPENING: AgentEvent['kind'][] = ['prompt', 'machine-prompt', 'before-tool', 'subagent-start', 'compaction-start'];

/** Handles the event on standard input, and exits with 0 whatever happens. */
export async function runHook([agentId, eventName]: (string | undefined)[], bundleDirectory: string): Promise<never> {
  process.on('uncaughtException', () => process.exit(0));
  try {
    const agent = findAgent(agentId);
    const event = agent?.read(Payload.parse(await readInput()), { event: eventName, env: process.env });
    if (agent && event) {
      const message = await respond(agent, event, bundleDirectory);
      const reply = (message.forModel ?? message.forPerson) ? agent.reply(message, event) : [];
      for (const line of reply) fs.writeSync(1, `${JSON.stringify(line)}\n`);
    }
  } catch {
    // Nobody is left to tell: the agent has closed the pipe.
  }
  return process.exit(0);
}

async function respond(agent: Agent, given: AgentEvent, bundleDirectory: string): Promise<Message> {
  const data = new DataDirectory();
  const message: Message = {};
  try {
    data.ensure();
    noteEvent(data, agent.id);
    const [event, memory] = inMainChat(data, agent.id, given);
    const stores = storesOf(data, memory);
    const notice = agent.hears.includes(event.kind) ? pendingNotice(event, memory, stores) : undefined;
    const briefing = event.kind === 'prompt' ? memory.briefing : undefined;
    message.forModel = [briefing, notice?.text].filter(Boolean).join('\n\n') || undefined;
    const inTurn = event.kind === 'before-tool' && isTurnRunning(event, memory, stores);
    if (!notice && isSignOfLife(event, inTurn)) {
      for (const store of stores) touchTurn(store, event.chat);
    } else {
      message.forPerson = await record(data, agent, event, {
        firstStore: stores[0],
        mayOpenTurn: OPENING.includes(event.kind) && !inTurn,
        toldUntil: notice?.until,
        bundleDirectory,
      });
    }
  } catch (error) {
    noteFailure(data, agent.id, messageOf(error));
    if (given.kind === 'prompt') message.forPerson = failureWarning(messageOf(error));
  }
  return message;
}

/** Such an event changes nothing, so it needs no place in the queue. */
function isSignOfLife(event: AgentEvent, inTurn: boolean): boolean {
  if (event.kind === 'before-tool') return inTurn && event.paths.length === 0 && event.subagent === undefined;
  return event.kind === 'activity' || event.kind === 'after-tool';
}

function isTurnRunning(event: AgentEvent, memory: ChatMemory, [firstStore]: Store[]): boolean {
  if (!firstStore) return false;
  return memory.turn?.phase === 'working' && readRecent(firstStore).running.some((turn) => turn.chat === event.chat);
}

function pendingNotice(
  event: AgentEvent,
  memory: ChatMemory,
  stores: Store[],
): { text: string; until: number } | undefined {
  const since = Math.max(memory.heardUntil, event.kind === 'prompt' ? 0 : (memory.turn?.toldUntil ?? 0));
  const folders = stores.map((store) => ({ store, operations: operationsSince(store, since) }));
  const times = folders.flatMap(({ operations }) => operations.map(({ at }) => at));
  return stores[0] && times.length > 0
    ? { text: noticeText(stores[0], folders), until: Math.max(...times) }
    : undefined;
}

/** The whole history is read only when the recent one may not reach back that far. */
function operationsSince(store: Store, since: number): Operation[] {
  const { operations } = readRecent(store);
  const [oldest] = operations;
  const mayBeMore = oldest !== undefined && oldest.id > 1 && oldest.at > since;
  return (mayBeMore ? readHistory(store).operations : operations).filter(({ at }) => at > since);
}

async function record(
  data: DataDirectory,
  agent: Agent,
  event: AgentEvent,
  { firstStore, mayOpenTurn, toldUntil, bundleDirectory }: Recording,
): Promise<string | undefined> {
  const at = Math.floor(Date.now() - process.uptime() * 1000);
  const toolCwd = event.cwd !== undefined && path.isAbsolute(event.cwd) ? event.cwd : path.resolve(event.cwd ?? '');
  const cwd = firstStore ? toolCwd : startingDirectory(data, event, toolCwd);
  const timeout = agent.timeCaps?.[event.kind] ?? HOOK_TIMEOUT_SECONDS;
  const { settings } = readSettings(data, firstStore ?? knownStoreFor(data, path.join(cwd, 'file')));
  const seconds = Math.min(settings.hookWaitSeconds, timeout * USABLE_TIME);
  const deadline = at + seconds * 1000;
  const ticket = enqueue(data, {
    agent: agent.id,
    event: 'prompt' in event && !settings.recording ? { ...event, prompt: UNRECORDED_PROMPT } : event,
    cwd,
    caller: mayOpenTurn ? identifyCaller(agent.id, data.env) : {},
    at,
    hook: identifyProcess(process.pid),
    deadline,
    targets: targetsOf(data, event, toolCwd).map((file) => ({ path: file, stamp: fingerprintOf(file) })),
    toldUntil,
  });
  const outOfTime = new Promise<string | undefined>((resolve) => {
    setTimeout(() => {
      startInBackground(data, bundleDirectory, ['hook', JOBS.finish, ticket]);
      resolve(event.kind === 'prompt' ? slowWarning(seconds) : undefined);
    }, deadline - Date.now());
  });
  return Promise.race([deliver(data, ticket, bundleDirectory), outOfTime]);
}

/** A chat may be first seen after a `cd`, as when its agent is connected mid-way. */
function startingDirectory(data: DataDirectory, { startedIn }: AgentEvent, cwd: string): string {
  if (!startedIn || relativeTo(startedIn, data.userHome) !== undefined) return cwd;
  const above = upwardsFrom(cwd);
  const depth = above.indexOf(startedIn);
  return depth === -1 ? cwd : (above.slice(0, depth).find(isLinkedWorktree) ?? startedIn);
}

function targetsOf(data: DataDirectory, event: AgentEvent, cwd: string): string[] {
  const named = event.kind === 'before-tool' ? event.paths.filter((file) => !file.includes('\0')) : [];
  return named.map((file) =>
    path.resolve(
      cwd,
      file.replace(/^~(?=[/\\])/, () => data.userHome),
    ),
  );
}

function slowWarning(seconds: number): string {
  return `Turnback's checkpoint is taking over ${seconds} s and goes on in the background. A file that changes before it is saved cannot be put back.`;
}
