// All or nothing: an operation is written down before its first write, so that whoever finds it can see it through.
import fs from 'node:fs';
import { messageOf, TurnbackError } from '../errors';
import { readRecord, remove, replaceFile, uniqueName } from '../files';
import type { ApplyOptions, Operation } from '../model';
import { ancestorsOf } from '../paths';
import { Disk } from '../record/disk';
import { STORE_FILES } from '../store/layout';
import type { Writer } from '../store/session';
import type { Store } from '../store/store';
import { applySteps, sweepTemporaries, type Writing } from './apply';
import type { Step } from './step';

interface Intent {
  operation: Omit<Operation, 'at'>;
  steps: Step[];
  /** Folders that the operation will have to make. */
  newFolders: string[];
  token: string;
}

export function hasIntent(store: Store): boolean {
  return [STORE_FILES.intent, STORE_FILES.intentBack].some((name) => fs.existsSync(store.file(name)));
}

/** Applies the steps and logs the operation, or leaves the folder as it was. */
export async function carryOut(
  writer: Writer,
  operation: Intent['operation'],
  steps: Step[],
  options: ApplyOptions,
): Promise<void> {
  const disk = new Disk(writer.store.folder);
  const folders = new Set(steps.flatMap((step) => (step.to ? ancestorsOf(step.path) : [])));
  const intent: Intent = {
    operation,
    steps: steps.map(({ path, from, to }) => ({ path, from, to })),
    newFolders: [...folders].filter((folder) => disk.kindOf(folder) !== 'directory'),
    token: uniqueName(),
  };
  try {
    replaceFile(writer.store.file(STORE_FILES.intent), JSON.stringify(intent), { durable: true });
    await goForward(writer, intent, { onProgress: options.onProgress, signal: options.signal });
  } catch (error) {
    await goBack(writer, intent, error);
    if (error instanceof TurnbackError) throw error;
    throw new TurnbackError('failed', `Nothing was changed, because a write failed: ${describe(writer, error)}`);
  }
  discard(writer.store);
}

/** Finishes what a dead process began or, failing that, rolls it back. A file that has changed since is left alone. */
export async function recover(writer: Writer): Promise<void> {
  const { store, journal } = writer;
  if (!hasIntent(store)) return;
  const read = (name: string): Intent | undefined =>
    readRecord<Intent>(store.file(name), 'operation', 'steps', 'newFolders', 'token');
  const [forward, backward] = [read(STORE_FILES.intent), read(STORE_FILES.intentBack)];
  const intent = forward ?? backward;
  if (!intent || store.isRemoved || intent.operation.id < journal.recent.state.nextOperation) return discard(store);
  if (!forward) return goBack(writer, intent, new Error('An earlier operation failed.'));
  try {
    sweepTemporaries(writingOf(writer, intent), intent.steps);
    await goForward(writer, intent, { lenient: true });
  } catch (error) {
    return goBack(writer, intent, error);
  }
  discard(store);
}

async function goForward(writer: Writer, intent: Intent, options: Partial<Writing>): Promise<void> {
  await applySteps({ ...writingOf(writer, intent), ...options }, intent.steps);
  writer.journal.append({ type: 'operation', operation: intent.operation }, { durable: true });
}

async function goBack(writer: Writer, intent: Intent, cause: unknown): Promise<void> {
  const { store } = writer;
  const writing = { ...writingOf(writer, intent), lenient: true };
  try {
    if (fs.existsSync(store.file(STORE_FILES.intent)))
      fs.renameSync(store.file(STORE_FILES.intent), store.file(STORE_FILES.intentBack));
    sweepTemporaries(writing, intent.steps);
    await applySteps(
      writing,
      intent.steps.map(({ path, from, to }) => ({ path, from: to, to: from })),
      intent.newFolders,
    );
  } catch (error) {
    const problem = `"${intent.operation.title}" failed (${describe(writer, cause)}), and so did putting the files back (${describe(writer, error)}).`;
    throw new TurnbackError(
      'failed',
      `${problem} Every file is saved. Mend that, and the next command puts them back.`,
    );
  }
  discard(store);
}

function writingOf({ store, objects }: Writer, { token }: Intent): Writing {
  return { root: store.folder, objects, token };
}

function discard(store: Store): void {
  try {
    for (const name of [STORE_FILES.intent, STORE_FILES.intentBack]) remove(store.file(name));
  } catch {
    // The next writer finds that there is nothing left to do.
  }
}

/** Node's message names the temporary file, which means nothing to a person. */
function describe(writer: Writer, error: unknown): string {
  return messageOf(error)
    .replaceAll(`${writer.store.folder}/`, '')
    .replace(/\.turnback-\w+-\d+\.tmp/g, '…');
}
