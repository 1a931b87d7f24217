// What the verbs that take a checkpoint share.
import { afterCheckpoint, currentTerminal } from '../agents';
import {
  checkpointNotes,
  folderStatus,
  MANUAL,
  storeById,
  uniqueName,
  type Note,
  type Turn,
  type TurnOrigin,
} from '../checkpoints';
import type { Call } from './call';

export function manualOrigin(call: Call, chat: string, prompt: string): TurnOrigin {
  return { chat, agent: MANUAL, prompt, promptId: uniqueName(), terminal: currentTerminal(call.data.env) };
}

/** Starts the background work that follows a checkpoint, and returns what the person should know of it. */
export async function afterRecording(call: Call, turn: Turn): Promise<Note[]> {
  try {
    // The turn may have moved its folder.
    const store = storeById(call.data, call.store.id) ?? call.store;
    afterCheckpoint(store, turn, __dirname);
    return [...folderStatus(store).notes, ...(await checkpointNotes(store, turn))];
  } catch {
    // The checkpoint has been taken, and must not be reported as failed.
    return [];
  }
}
