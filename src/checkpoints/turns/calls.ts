import { cutTo } from '../../system/text';
import { readRecent } from '../journal/journal';
import type { Sighting } from '../model/commits';
import type { ToolCall, Turn } from '../model/history';
import { takeSnapshot } from '../record/snapshot';
import type { Checkpoint } from '../session/checkpoint';
import type { Writer } from '../session/session';
import { requireUnpaused } from '../session/status';
import { openCallsOf, touchTurn, writeOpenCalls, type OpenCall } from '../store/activity';
import { readSettings } from '../store/settings';
import { newSightings, whoIsAtWork } from '../store/sightings';
import type { Store } from '../store/store';
import { noteReflogs } from './commits';
import { asSummary, recordCalls, StepChain } from './step-chain';
import { announceWrites, placesOf } from './tool-writes';
import { recording, stateOfRemoved } from './turns';

// What happens around each tool call of a running turn, so that each call's changes become a step.

/** A call with no after event is watched until this many more have begun. */
const MOST_OVERTAKEN = 8;
const REPLY_LENGTH = 20_000;

export interface CallOptions {
  /** The agent has gone on since the event. */
  late?: boolean;
}

/** Before a call runs: records what earlier calls left unrecorded, and the files that this one names. */
export async function beginCall(
  store: Store,
  chat: string,
  call: ToolCall,
  files: string[],
  { late }: CallOptions = {},
): Promise<void> {
  const turn = runningTurn(store, chat);
  if (!turn) return;
  touchTurn(store, chat);
  // A millisecond early, since the journal's next line must be later.
  const at = Date.now() - 1;
  const open = openCallsOf(store, turn) ?? [];
  const places = placesOf(store, files);
  const { steps } = readSettings(store.data, store).settings;
  try {
    // A call that has begun already may have committed.
    await watchReflogs(store, turn, late ? 'agent' : openCallsOf(store, turn) ? whoIsAtWork(store, turn) : 'person');
    if (files.length > 0 || (steps && open.some(({ isRecorded }) => !isRecorded)))
      await whileRunning(store, turn, async (writer) => {
        if (files.length > 0) await announceWrites(writer, turn.id, places);
        if (!steps) return;
        const chain = new StepChain(writer, turn.id, late);
        await recordCalls(chain, open, () => checkpointNow(writer, chain));
        await chain.checkFiles(places.paths, { by: 'nobody', since: chain.turn.checkedAt ?? turn.startedAt });
      });
  } finally {
    // A hook repeats the event that a killed recorder left half done.
    const others = open.filter(({ id }) => id === undefined || id !== call.id);
    const earlier = others.map((other) => ({ ...other, overtaken: other.overtaken + 1 }));
    const watched = earlier.filter(({ overtaken }) => overtaken <= MOST_OVERTAKEN);
    writeOpenCalls(store, turn, [...watched, asOpen(call, places.paths, at)]);
  }
}

/** After a call has ended or failed: makes a step of what it changed. */
export async function endCall(store: Store, chat: string, call: ToolCall, { late }: CallOptions = {}): Promise<void> {
  const turn = runningTurn(store, chat);
  if (!turn) return;
  touchTurn(store, chat);
  const open = openCallsOf(store, turn) ?? [];
  // Without an id, several open calls may fit. The files of a call that was never seen to begin are unknown.
  const fitting = open.filter((other) => isSameCall(other, call));
  const ended = fitting.length > 0 ? fitting : [asOpen({ ...call, kind: asUnnamed(call.kind) }, [], Date.now())];
  const mayHaveWritten = ended.some(({ kind, paths }) => kind !== 'file' || paths.length > 0);
  const unrecorded = ended.filter(({ isRecorded }) => !isRecorded);
  await watchReflogs(store, turn, call.kind === 'file' ? whoIsAtWork(store, turn) : 'agent');
  // A file tool that was recorded while it ran may have written more since.
  for (const each of ended) each.isRecorded = false;
  if (mayHaveWritten && readSettings(store.data, store).settings.steps)
    await whileRunning(store, turn, async (writer) => {
      const chain = new StepChain(writer, turn.id, late);
      await recordCalls(chain, ended, () => checkpointNow(writer, chain));
    });
  const closed = unrecorded.find(({ isRecorded }) => isRecorded) ?? ended[0];
  writeOpenCalls(
    store,
    turn,
    open.filter((other) => other !== closed),
  );
}

export async function keepReply(store: Store, chat: string, reply: string): Promise<void> {
  const turn = runningTurn(store, chat);
  const text = cutTo(reply, REPLY_LENGTH);
  if (turn) await whileRunning(store, turn, ({ journal }) => journal.append({ type: 'reply', turn: turn.id, text }));
}

/** A call whose files are not known may have written anywhere. */
export function asUnnamed(kind: ToolCall['kind']): ToolCall['kind'] {
  return kind === 'file' ? 'other' : kind;
}

function runningTurn(store: Store, chat: string): Turn | undefined {
  return readRecent(store).running.find((turn) => turn.chat === chat);
}

/** It takes the lock only if HEAD has moved. */
async function watchReflogs(store: Store, turn: Turn, by: Sighting['by']): Promise<void> {
  if (newSightings(store, turn, by).length > 0)
    await whileRunning(store, turn, (writer) => noteReflogs(writer, turn.id, by));
}

/** The turn may have been ended during the wait for the lock. */
async function whileRunning(store: Store, { id }: Turn, work: (writer: Writer) => Promise<void> | void): Promise<void> {
  await recording(store, async (writer) => {
    if (writer.journal.recent.running.some((turn) => turn.id === id)) await work(writer);
  });
}

/** It leaves out what is over the limits and never pauses recording, since the next call may clean up. */
async function checkpointNow(writer: Writer, chain: StepChain): Promise<Checkpoint> {
  if (writer.store.isRemoved) return stateOfRemoved(writer, [chain.turn]);
  requireUnpaused(writer.store);
  return (await takeSnapshot(writer, { follow: [await chain.reached()], paths: chain.turn.outside })).checkpoint;
}

function asOpen(call: ToolCall, paths: string[], at: number): OpenCall {
  return { ...call, command: call.command && asSummary(call.command), paths, at, overtaken: 0 };
}

function isSameCall(open: OpenCall, { id, tool, command }: ToolCall): boolean {
  if (id !== undefined && open.id !== undefined) return id === open.id;
  return tool === open.tool && (command === undefined || asSummary(command) === open.command);
}
