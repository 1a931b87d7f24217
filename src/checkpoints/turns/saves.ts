import { statOf } from '../../system/files';
import { checkSeal } from '../access/repair';
import { Disk } from '../disk/disk';
import { isLink, type Entry } from '../git/entry';
import { readRecent } from '../journal/journal';
import type { CheckpointId, Turn } from '../model/history';
import { explainPath } from '../record/inclusion';
import { withSavedFile } from '../record/inventory';
import { Checkpoint } from '../session/checkpoint';
import type { Writer } from '../session/session';
import { openCallsOf, type OpenCall } from '../store/activity';
import { STORE_FILES } from '../store/layout';
import type { Store } from '../store/store';
import { MOST_STEPS, StepChain } from './step-chain';
import { recording } from './turns';

// A save in the editor while a turn runs is the person's step.

/** Calls that run at once begin within this time of each other. */
const AT_ONCE_MS = 10_000;

export interface EditorSave {
  path: string;
  /** When the editor began to write. */
  at: number;
  /** The file's bytes just before and just after. Missing where they could not be read. */
  contents?: { before?: Uint8Array; after: Uint8Array };
}

/** Notes a save with each turn that it falls in. A file that is left out of the checkpoints stays out. */
export async function noteSave(store: Store, save: EditorSave): Promise<void> {
  if (!store.record) return;
  await recording(store, async (writer) => {
    const turns = writer.journal.recent.turns.filter(({ endedAt = Infinity }) => endedAt >= save.at);

    for (const turn of turns) await addSave(writer, turn, save);
  });
}

/** Spares a save the lock when no agent is at work. A turn that is just starting holds the lock, and has no line yet. */
export function mayBeInTurn(store: Store, at: number): boolean {
  const { running, lastAt } = readRecent(store);
  return running.length > 0 || lastAt >= at || statOf(store.file(STORE_FILES.lock)) !== undefined;
}

/**
 * An agent that lives in the editor saves through it too, so a save of a file that an open call names is not the
 * person's. Ask as the save begins: by the time that it is noted, the call may have ended, or another begun.
 */
export function isAgentWriting(store: Store, path: string): boolean {
  // A call that was denied sends no after event, and stays open.
  const isCurrent = ({ isRecorded, overtaken, at }: OpenCall): boolean =>
    !isRecorded && (overtaken === 0 || Date.now() - at < AT_ONCE_MS);
  const calls = readRecent(store).running.flatMap((turn) => openCallsOf(store, turn) ?? []);
  return calls.some((call) => call.paths.includes(path) && isCurrent(call));
}

async function addSave(writer: Writer, turn: Turn, { path, at, contents }: EditorSave): Promise<void> {
  const chain = new StepChain(writer, turn.id);
  const reached = await chain.reached();
  const known = await reached.entry(path);
  if (!known && !((await reached.knows(path)) && (await explainPath(writer.store, path)).recorded))
    return addIgnoredSave(writer, turn, path);
  const attributes = (await new Disk(writer.store.folder).file(path)).entry ?? known;
  if (!contents || !attributes || isLink(attributes))
    return writer.journal.append({ type: 'save', turn: turn.id, path });

  checkSeal(writer);
  const stored = (bytes: Uint8Array): Entry => ({
    ...attributes,
    oid: writer.objects.write('blob', Buffer.from(bytes)),
  });
  // The explorer's New File makes an empty one with no save.
  const earlier = contents.before && (known || contents.before.length > 0) ? stored(contents.before) : undefined;
  const later = stored(contents.after);
  if (earlier?.oid === later.oid || !(await fallsIn(writer, turn, path, at, earlier))) return;

  const before = known?.oid === earlier?.oid ? reached : await reached.amend(new Map([[path, earlier]]));
  const after = await before.amend(new Map([[path, later]]));
  const last = turn.steps.at(-1);
  const isOvertaken = before !== reached && last !== undefined && last.endedAt > at;
  const isStep = turn.state === 'running' && !isOvertaken && (last?.number ?? 0) < MOST_STEPS - 1;
  // First, so that a kill in between cannot leave a step of the person's that a revert would take.
  const change = { at, before: await before.keep(writer), after: await after.keep(writer), isStep };
  writer.journal.append({ type: 'save', turn: turn.id, path, change });
  if (!isStep) return;
  const call = openCallsOf(writer.store, turn)?.findLast(({ kind }) => kind !== 'file');
  const since = turn.checkedAt ?? turn.startedAt;
  await chain.advance(before, { by: call?.kind ?? 'nobody', tool: call?.tool, command: call?.command, since });
  await chain.advance(after, { by: 'person', since: at });
}

/** What the person saved is what the turn can destroy from then on. */
async function addIgnoredSave(writer: Writer, { id, state, inventory: earlier }: Turn, path: string): Promise<void> {
  const inventory = state === 'running' && earlier && (await withSavedFile(writer, earlier, path));
  if (inventory) writer.journal.append({ type: 'inventory', turn: id, inventory });
}

/** Near a turn's start or end, the clock cannot tell which side of the checkpoint a save lies on. Its content can. */
async function fallsIn(writer: Writer, turn: Turn, path: string, at: number, earlier?: Entry): Promise<boolean> {
  const lacksSave = async (id: CheckpointId): Promise<boolean> =>
    (await (await Checkpoint.load(writer, id)).entry(path))?.oid === earlier?.oid;
  if (turn.startedAt > at && !(await lacksSave(turn.before))) return false;
  return turn.after === undefined || !(await lacksSave(turn.after));
}
