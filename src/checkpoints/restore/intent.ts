// All or nothing: an operation is written down before its first write, so that whoever finds it can see it through.
import fs from 'node:fs';
import { messageOf, TurnbackError } from '../errors';
import { readRecord, remove, replaceFile, uniqueName } from '../files';
import type { ApplyOptions, CheckpointId, Operation } from '../model';
import { ancestorsOf } from '../paths';
import { Disk } from '../record/disk';
import { OffLimits } from '../record/off-limits';
import { STORE_FILES } from '../store/layout';
import type { Writer } from '../store/session';
import type { Store } from '../store/store';
import { applySteps, sweepTemporaries, type Writing } from './apply';
import type { Step } from './step';

interface Intent {
  operation: Omit<Operation, 'at'>;
  steps: Step[];
  /** Directories that the operation will have to make. */
  newFolders: string[];
  token: string;
}

/** An intent at work. `target` has the folder to write in: the writer's own store, or one that adopts its history. */
interface Job {
  writer: Writer;
  intent: Intent;
  target: Store;
}

const INTENT_FILES = [STORE_FILES.intent, STORE_FILES.intentBack];

export function hasIntent(store: Store): boolean {
  return INTENT_FILES.some((name) => fs.existsSync(store.file(name)));
}

/** Until the operation is in the journal, nothing else says that these are needed. */
export function checkpointsOfIntent(store: Store): CheckpointId[] {
  const operation = readIntent(store)?.intent.operation;
  return operation ? [operation.before, operation.after] : [];
}

/** Applies the steps and logs the operation, or leaves the folder as it was. */
export async function carryOut(
  writer: Writer,
  operation: Intent['operation'],
  steps: Step[],
  options: ApplyOptions,
): Promise<void> {
  const disk = new Disk(writer.store.folder);
  const directories = new Set(steps.flatMap((step) => (step.to ? ancestorsOf(step.path) : [])));
  const intent: Intent = {
    operation,
    steps: steps.map(({ path, from, to }) => ({ path, from, to })),
    newFolders: [...directories].filter((directory) => disk.kindOf(directory) !== 'directory'),
    token: uniqueName(),
  };
  const job = { writer, intent, target: writer.store };
  try {
    replaceFile(writer.store.file(STORE_FILES.intent), JSON.stringify(intent), { durable: true });
    await goForward(job, { onProgress: options.onProgress, signal: options.signal });
  } catch (error) {
    await goBack(job, error);
    if (error instanceof TurnbackError) throw error;
    throw new TurnbackError('failed', `Nothing was changed, because a write failed: ${describe(job, error)}`);
  }
  discard(writer.store);
}

/**
 * Finishes what a dead process began or, failing that, rolls it back. A file that has changed since is left alone.
 * While the folder is away, or another has its path, the intent waits.
 */
export async function recover(writer: Writer, target = writer.store): Promise<void> {
  const found = unfinished(writer);
  if (!found || target.isRemoved) return;
  const offLimits = new OffLimits(target);
  const steps = found.intent.steps.filter(({ path }) => offLimits.reasonFor(path) === undefined);
  const job = { writer, intent: { ...found.intent, steps }, target };
  if (found.name === STORE_FILES.intentBack) return goBack(job, new Error('An earlier operation failed.'));
  try {
    sweepTemporaries(writingOf(job), steps);
    await goForward(job, { lenient: true });
  } catch (error) {
    return goBack(job, error);
  }
  discard(writer.store);
}

/** For a folder in which work has gone on since: it stays as it is, and what the operation saved becomes `op:N`. */
export function logUnfinished(writer: Writer, target: Store): void {
  const { intent, name = '' } = unfinished(writer) ?? {};
  if (!intent) return;
  sweepTemporaries(writingOf({ writer, intent, target }), intent.steps);
  const at = Math.floor(fs.statSync(writer.store.file(name)).mtimeMs);
  writer.journal.append({ type: 'operation', operation: intent.operation }, { durable: true, at });
  discard(writer.store);
}

/** Discards an intent that is damaged, or whose operation was logged just before the crash. */
function unfinished({ store, journal }: Writer): ReturnType<typeof readIntent> {
  if (!hasIntent(store)) return undefined;
  const found = readIntent(store);
  if (found && found.intent.operation.id >= journal.recent.state.nextOperation) return found;
  discard(store);
  return undefined;
}

function readIntent(store: Store): { intent: Intent; name: string } | undefined {
  for (const name of INTENT_FILES) {
    const intent = readRecord<Intent>(store.file(name), 'operation', 'steps', 'newFolders', 'token');
    if (intent) return { intent, name };
  }
  return undefined;
}

async function goForward(job: Job, options: Partial<Writing>): Promise<void> {
  const { steps, operation } = job.intent;
  await applySteps({ ...writingOf(job), ...options }, steps);
  job.writer.journal.append({ type: 'operation', operation }, { durable: true });
}

async function goBack(job: Job, cause: unknown): Promise<void> {
  const { writer, intent, target } = job;
  const writing = { ...writingOf(job), lenient: true };
  const forward = writer.store.file(STORE_FILES.intent);
  try {
    // A rename works on a full disk.
    if (fs.existsSync(forward)) fs.renameSync(forward, writer.store.file(STORE_FILES.intentBack));
    if (target.isRemoved) throw new Error('The folder is gone.');
    sweepTemporaries(writing, intent.steps);
    await applySteps(
      writing,
      intent.steps.map(({ path, from, to }) => ({ path, from: to, to: from })),
      intent.newFolders,
    );
  } catch (error) {
    const problem = `"${intent.operation.title}" failed (${describe(job, cause)}), and so did putting the files back (${describe(job, error)}).`;
    throw new TurnbackError(
      'failed',
      `${problem} Every file is saved. Mend that, and the next command puts them back.`,
    );
  }
  discard(writer.store);
}

function writingOf({ writer, intent, target }: Job): Writing {
  return { root: target.folder, objects: writer.objects, token: intent.token };
}

function discard(store: Store): void {
  try {
    for (const name of INTENT_FILES) remove(store.file(name));
  } catch {
    // The next writer finds that there is nothing left to do.
  }
}

/** Node's message names the temporary file, which means nothing to a person. */
function describe({ target }: Job, error: unknown): string {
  return messageOf(error)
    .replaceAll(`${target.folder}/`, '')
    .replace(/\.turnback-\w+-\d+\.tmp/g, '…');
}
