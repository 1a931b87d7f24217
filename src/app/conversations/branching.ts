// Forking and rewinding a conversation.
import fs from 'node:fs';
import { findAgent, findAgentCommand, forkerOf, requireAgentCommand } from '../../agents';
import {
  addBranch,
  readHistory,
  restoreTo,
  Store,
  storeAt,
  type Controls,
  type Outcome,
  type SpanRef,
  type StoreAddress,
  type Turn,
} from '../../checkpoints';
import { Failure, faultOf } from '../../system/faults';
import { withoutShell } from '../../system/programs';
import type { Launch } from '../../system/running-program';
import { headline } from '../../system/text';
import type { Action, ActionResult } from '../operations';
import { readMemory, writeMemory, type ChatMemory } from '../recording/chat-memory';
import { chatTitle, forkTitle, readBranches, type ChatBranch } from './branches';
import { FolderCopy } from './folder-copy';

export interface Branch {
  agent: string;
  /** The new chat. Missing when it starts empty, and so has no id yet. */
  chat?: string;
  /** Opens it. Missing for an agent that cannot fork. */
  launch?: Launch;
  /** For such an agent: how much was done. */
  shortfall?: 'nothing-forked' | 'files-copied' | 'nothing-rewound' | 'files-rewound';
  prompt: string;
}

export interface ForkInput {
  store: StoreAddress;
  turn: SpanRef;
  /** A new folder for the new chat to work in, made from the turn's checkpoint. */
  to?: string;
}

type Branched = ActionResult & { branch: Branch };

const FILES_MOVED_ON =
  'The user went back to this point of the conversation, and the files did not go back with it. Read them again before you rely on them.';

const SOME_FILES_STAYED =
  'The user went back to this point of the conversation, and not all files went back with it: what was committed, pulled or skipped since then is still there. Read files again before you rely on them.';
const COMMITS_REMAIN =
  "The user went back to this point of the conversation, and so did the files. Git's history did not: it still has commits that were made after this point, so git shows their reversal as uncommitted changes. Do not bring that work back unless the user asks.";

/** Leaves the original chat and its folder as they are. */
export async function forkChat(
  { store: address, turn: ref, to }: ForkInput,
  controls: Controls = {},
): Promise<Branched> {
  const store = Store.at(address);
  const turn = readHistory(store).turn(ref);
  const title = forkTitle(chatTitle(store, readHistory(store), turn.chat));
  if (to === undefined) {
    const branch = await branchOff(store, turn, { title, cwd: directoryOf(store, turn), briefing: FILES_MOVED_ON });
    if (branch.chat !== undefined) await addBranch(store, { kind: 'fork', turn: turn.id, chat: branch.chat });
    return { branch: withShortfall(branch, 'nothing-forked') };
  }
  await restoreTo(store, turn.id, to, { dryRun: true });
  const copy = new FolderCopy(to);
  try {
    // A place that can have no store is refused before anything is copied there.
    fs.mkdirSync(to, { recursive: true });
    const target = storeAt(store.data, to);
    const outcome = await restoreTo(store, turn.id, to, controls);
    await copy.noteWritten(outcome.files);
    const briefing = `This conversation now works in ${JSON.stringify(target.folder)}, a copy of the project. Change nothing in ${JSON.stringify(store.folder)}.`;
    const branch = await branchOff(target, turn, { title, cwd: target.folder, briefing });
    if (controls.signal?.aborted) throw new Failure({ kind: 'cancelled' });
    target.update({ forkOf: store.id });
    await addBranch(target, { kind: 'fork', chat: branch.chat, source: { store: store.id, turnKey: turn.key } });

    return { branch: withShortfall(branch, 'files-copied'), outcome };
  } catch (error) {
    await copy.takeBack();
    throw error;
  }
}

/** Branches the conversation before a turn, and then calls `restore`. */
export async function rewindChat(
  store: Store,
  { turn: ref, prompt, keepFiles, keepMine }: Action & { kind: 'rewind' },
  restore: () => Promise<Outcome | undefined>,
): Promise<Branched> {
  const turn = readHistory(store).turn(ref);
  const title = headline(chatTitle(store, readHistory(store), turn.chat)) || 'Rewound';
  const cwd = directoryOf(store, turn);
  const branch = await branchOff(store, turn, { title, cwd, prompt, briefing: keepFiles ? FILES_MOVED_ON : undefined });
  const outcome = await restore();
  const { operation } = outcome ?? {};
  // The new chat ends where the files now stand, so the restore is no news to it, unless it kept later edits.
  if (operation && branch.chat !== undefined && !keepMine)
    remember(store, turn, branch.chat, { heardUntil: operation.at });
  const briefing = outcome && briefingAfter(outcome);
  if (briefing && branch.chat !== undefined) remember(store, turn, branch.chat, { briefing });
  if (branch.launch ?? operation)
    await addBranch(store, { kind: 'rewind', turn: turn.id, chat: branch.chat, operation: operation?.id });
  return { branch: withShortfall(branch, keepFiles ? 'nothing-rewound' : 'files-rewound'), outcome };
}

/** A new prompt or operation ends the chance. */
export function rewindToRedo(store: Store): ChatBranch {
  const rewind = readBranches(store).find(({ canRedo }) => canRedo);
  if (!rewind) throw new Failure({ kind: 'no-rewind' });
  return rewind;
}

/** Takes back the latest rewind: its files, by calling `undo`, and then the original conversation. */
export async function redoRewind(store: Store, undo: () => Promise<Outcome | undefined>): Promise<Branched> {
  const turn = readHistory(store).turn(rewindToRedo(store).turn);
  const outcome = await undo();
  await addBranch(store, { kind: 'redo', turn: turn.id });
  return {
    branch: { agent: turn.agent, chat: turn.chat, launch: resumeLaunch(store, turn), prompt: turn.prompt },
    outcome,
  };
}

function withShortfall(branch: Branch, shortfall: Branch['shortfall']): Branch {
  return branch.launch ? branch : { ...branch, shortfall };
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
  if (!found) return { agent: turn.agent, prompt: prompt ?? turn.prompt };
  const { agent, forker } = found;
  try {
    const command = requireAgentCommand(data, agent.id);
    const chat = await forker.fork(data, { turn, title, cwd });
    const launch = withoutShell({ command, args: forker.openArguments({ chat, prompt, cwd }), cwd }, data.env);
    store.ensure();
    if (chat !== undefined)
      writeMemory(data, agent.id, chat, { ...readMemory(data, agent.id, chat), stores: [store.id], briefing });
    return { agent: turn.agent, chat, launch, prompt: prompt ?? turn.prompt };
  } catch (error) {
    throw new Failure({ kind: 'fork-failed', cause: faultOf(error) });
  }
}

/** What the new chat must know of a restore that left the folder other than the chat remembers it. */
function briefingAfter({ notes }: Outcome): string | undefined {
  if (notes.some((note) => note.kind === 'skipped' || (note.kind === 'checkout-moved' && note.hidden > 0)))
    return SOME_FILES_STAYED;
  return notes.some(({ kind }) => kind === 'commits-remain') ? COMMITS_REMAIN : undefined;
}

function remember({ data }: Store, turn: Turn, chat: string, news: Partial<ChatMemory>): void {
  const agent = findAgent(turn.agent);
  if (agent) writeMemory(data, agent.id, chat, { ...readMemory(data, agent.id, chat), ...news });
}

/** Where the chat began, if that is still there: agents file their chats by directory. */
function directoryOf(store: Store, turn: Turn): string {
  const cwd = readHistory(store).turns.find(({ chat }) => chat === turn.chat)?.details?.cwd;
  return cwd !== undefined && fs.existsSync(cwd) ? cwd : store.folder;
}
