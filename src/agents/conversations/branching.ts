// Fork, rewind and resend. The conversation is always forked first, so that a failure there changes no file.
import fs from 'node:fs';
import {
  applyOperation,
  headline,
  messageOf,
  planOperation,
  prepareOperation,
  readHistory,
  requireNoConflict,
  restoreTo,
  storeAt,
  TurnbackError,
  type ApplyOptions,
  type Outcome,
  type Store,
  type Turn,
  type TurnRef,
} from '../../checkpoints';
import type { Agent, AgentId } from '../agent';
import { findAgent } from '../agent-table';
import { readMemory, writeMemory } from '../hook/chat-memory';
import { withoutShell } from '../programs';
import type { Launch } from '../running-program';
import { findAgentCommand, requireAgentCommand } from '../setup/discovery';
import { addBranch, chatTitle, readBranches } from './branches';
import { claudeForker } from './claude-forker';
import { codexForker } from './codex-forker';
import { copilotForker } from './copilot-forker';
import { FolderCopy } from './folder-copy';
import type { Forker } from './forker';
import { opencodeForker } from './opencode-forker';

export interface Branch {
  /** The new chat. Missing when it starts empty, and so has no id yet. */
  chat?: string;
  /** Opens it. Missing for an agent that cannot fork. */
  launch?: Launch;
  /** For such an agent: what was not done, and how to do it by hand. */
  advice?: string;
  prompt: string;
  /** The restore, if there was one. */
  outcome?: Outcome;
}

interface ForkOptions extends Pick<ApplyOptions, 'onProgress' | 'signal'> {
  to?: string;
}

interface RewindOptions {
  /** Sent as the rewound conversation opens. */
  prompt?: string;
  keepFiles?: boolean;
  apply?: ApplyOptions;
}

const FORKERS: Partial<Record<AgentId, Forker>> = {
  claude: claudeForker,
  codex: codexForker,
  copilot: copilotForker,
  opencode: opencodeForker,
};
const FILES_MOVED_ON =
  'The user went back to this point of the conversation, and the files did not go back with it. Read them again before you rely on them.';

export function canFork(turn: Pick<Turn, 'agent'>): boolean {
  return forkerOf(turn) !== undefined;
}

/** Leaves the original chat and its folder as they are. With `to`, the new chat works in a copy of the checkpoint. */
export async function forkChat(store: Store, ref: TurnRef, { to, ...watch }: ForkOptions = {}): Promise<Branch> {
  const turn = turnOf(store, ref);
  const title = `Fork of ${headline(chatTitle(store, readHistory(store), turn.chat))}`;
  if (to === undefined) {
    const branch = await branchOff(store, turn, { title, cwd: directoryOf(store, turn), briefing: FILES_MOVED_ON });
    if (branch.chat !== undefined) addBranch(store, { kind: 'fork', turn: turn.id, chat: branch.chat });
    return branch.launch ? branch : { ...branch, advice: adviceFor(turn, 'Nothing was forked') };
  }
  await restoreTo(store, turn.id, to, { dryRun: true });
  const copy = new FolderCopy(to);
  try {
    // A place that can have no store is refused before anything is copied there.
    fs.mkdirSync(to, { recursive: true });
    const target = storeAt(store.data, to);
    const outcome = await restoreTo(store, turn.id, to, watch);
    await copy.noteWritten(outcome.files);
    const briefing = `This conversation now works in ${JSON.stringify(target.folder)}, a copy of the project. Change nothing in ${JSON.stringify(store.folder)}.`;
    const branch = await branchOff(target, turn, { title, cwd: target.folder, briefing });
    if (watch.signal?.aborted) throw new TurnbackError('cancelled', 'Cancelled. No file was changed.');
    addBranch(target, { kind: 'fork', turn: turn.id, chat: branch.chat, source: store.id });
    return { ...branch, outcome, advice: branch.launch ? undefined : adviceFor(turn, 'Only the files were copied') };
  } catch (error) {
    await copy.takeBack();
    throw error;
  }
}

/** Restores the files to before a turn, and branches its conversation there. */
export async function rewindChat(
  store: Store,
  ref: TurnRef,
  { prompt, keepFiles, apply = {} }: RewindOptions = {},
): Promise<Branch> {
  const turn = turnOf(store, ref);
  const request = { kind: 'restore', turn: turn.id } as const;
  if (!keepFiles) {
    // A refusal after the fork would leave a chat that nobody asked for.
    await prepareOperation(store, apply);
    if (!apply.conflicts) requireNoConflict(apply.confirmed ?? (await planOperation(store, request)));
  }
  const title = headline(chatTitle(store, readHistory(store), turn.chat)) || 'Rewound';
  const cwd = directoryOf(store, turn);
  const branch = await branchOff(store, turn, { title, cwd, prompt, briefing: keepFiles ? FILES_MOVED_ON : undefined });
  const outcome = keepFiles ? undefined : await applyOperation(store, request, apply);
  // The new chat ends where the files now stand, so the restore is no news to it.
  if (outcome?.operation && branch.chat !== undefined) markHeard(store, turn, branch.chat, outcome.operation.at);
  if (branch.launch ?? outcome?.operation)
    addBranch(store, { kind: 'rewind', turn: turn.id, chat: branch.chat, operation: outcome?.operation?.id });
  const advice = branch.launch
    ? undefined
    : adviceFor(turn, keepFiles ? 'Nothing was rewound or sent' : 'Only the files were rewound');
  return { ...branch, outcome, advice };
}

/** Takes back the latest rewind: its files, and the original conversation. A new prompt ends the chance. */
export async function redoRewind(store: Store, apply: ApplyOptions = {}): Promise<Branch> {
  const rewind = readBranches(store).find(({ canRedo }) => canRedo);
  if (!rewind) throw new TurnbackError('not-found', 'There is no rewind to redo. A new prompt or operation ends that.');
  const turn = turnOf(store, rewind.turn);
  const outcome = rewind.operation === undefined ? undefined : await applyOperation(store, { kind: 'undo' }, apply);
  addBranch(store, { kind: 'redo', turn: turn.id });
  return { chat: turn.chat, launch: resumeLaunch(store, turn), prompt: turn.prompt, outcome };
}

/** Opens a turn's own chat as it stands. */
function resumeLaunch(store: Store, turn: Turn): Launch | undefined {
  const { agent, forker } = forkerOf(turn) ?? {};
  const command = agent && findAgentCommand(store.data, agent.id);
  if (!forker || command === undefined) return undefined;
  const cwd = directoryOf(store, turn);
  return withoutShell({ command, args: forker.openArguments({ chat: turn.chat, cwd }), cwd }, store.data.env);
}

async function branchOff(
  store: Store,
  turn: Turn,
  { title, cwd, prompt, briefing }: { title: string; cwd: string; prompt?: string; briefing?: string },
): Promise<Branch> {
  const { data } = store;
  const found = forkerOf(turn);
  if (!found) return { prompt: prompt ?? turn.prompt };
  const { agent, forker } = found;
  try {
    const command = requireAgentCommand(data, agent.id);
    const chat = await forker.fork(data, { turn, title, cwd });
    const launch = withoutShell({ command, args: forker.openArguments({ chat, prompt, cwd }), cwd }, data.env);
    store.ensure();
    if (chat !== undefined)
      writeMemory(data, agent.id, chat, { ...readMemory(data, agent.id, chat), stores: [store.id], briefing });
    return { chat, launch, prompt: prompt ?? turn.prompt };
  } catch (error) {
    const code = error instanceof TurnbackError ? error.code : 'failed';
    throw new TurnbackError(code, `The conversation could not be forked, and no file was changed. ${messageOf(error)}`);
  }
}

function markHeard({ data }: Store, turn: Turn, chat: string, heardUntil: number): void {
  const agent = findAgent(turn.agent);
  if (agent) writeMemory(data, agent.id, chat, { ...readMemory(data, agent.id, chat), heardUntil });
}

function turnOf(store: Store, ref: TurnRef): Turn {
  const history = readHistory(store);
  const turn = history.operation(ref) ? undefined : history.turn(ref);
  if (turn?.kind !== 'turn')
    throw new TurnbackError('not-found', `${ref} has no prompt to go back to. Use restore for it.`);
  return turn;
}

function forkerOf(turn: Pick<Turn, 'agent'>): { agent: Agent; forker: Forker } | undefined {
  const agent = findAgent(turn.agent);
  const forker = agent && FORKERS[agent.id];
  return forker && { agent, forker };
}

/** Where the chat began, if that is still there: agents file their chats by directory. */
function directoryOf(store: Store, turn: Turn): string {
  const cwd = readHistory(store).chat(turn.chat).turns[0]?.details?.cwd;
  return cwd !== undefined && fs.existsSync(cwd) ? cwd : store.folder;
}

function adviceFor(turn: Turn, done: string): string {
  const agent = findAgent(turn.agent);
  if (!agent) return `${done}: this turn was recorded by hand, so Turnback has no conversation to branch.`;
  return `${done}: Turnback cannot branch a conversation of ${agent.name}. Rewind it there with ${agent.ownRewind}.`;
}
