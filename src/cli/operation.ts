// The course that revert, restore, undo and redo share: plan, ask, apply, report.
import { Option, type Command } from 'commander';
import { ENDING_SIGNALS } from '../agents';
import {
  applyOperation,
  count,
  planOperation,
  prepareOperation,
  requireNoConflict,
  TurnbackError,
  type ApplyOptions,
  type ErrorCode,
  type OperationKind,
  type OperationRequest,
  type Outcome,
  type Plan,
  type PlannedFile,
} from '../checkpoints';
import type { Call } from './call';
import { noteLines } from './reports';
import { columns, printable, progressLine } from './terminal';
import type { Report } from './verb';

export interface OperationOptions {
  yes?: boolean;
  dryRun?: boolean;
  skipConflicts?: boolean;
  overwrite?: boolean;
  endRunning?: boolean;
}

const MOST_LISTED = 200;

export function addOperationOptions(command: Command, { asks }: { asks: boolean }): void {
  command
    .addOption(new Option('-y, --yes', 'do not ask first').hideHelp(!asks))
    .option('--dry-run', 'show what would happen, and change nothing')
    .addOption(new Option('--skip-conflicts', 'leave the files that conflict as they are').conflicts('overwrite'))
    .option('--overwrite', 'overwrite the files that conflict; undo brings them back')
    .option('--end-running', 'first end any turn that still counts as running');
}

export function applyOptionsOf({ overwrite, skipConflicts, endRunning }: OperationOptions): ApplyOptions {
  return { conflicts: overwrite ? 'overwrite' : skipConflicts ? 'skip' : undefined, endRunning };
}

export async function operate(call: Call, request: OperationRequest, options: OperationOptions): Promise<Report> {
  const { store } = call;
  const { conflicts, endRunning } = applyOptionsOf(options);
  if (options.dryRun) return planReport(call, await planOperation(store, request, { conflicts }), 'planned');
  return namingFlags(request.kind, async () => {
    let confirmed: Plan | undefined;
    if (!options.yes) {
      if (!endRunning) await prepareOperation(store);
      confirmed = await planOperation(store, request, { conflicts });
      if (!conflicts) requireNoConflict(confirmed);
      if (confirmed.files.length > 0) await confirmPlan(call, confirmed);
    }
    return planReport(
      call,
      await writing((watch) => applyOperation(store, request, { conflicts, confirmed, endRunning, ...watch })),
      'done',
    );
  });
}

export function confirmPlan(call: Call, plan: Plan): Promise<void> {
  return call.confirm(`${plan.title}, changing ${count(plan.files.length, 'file')}?`, [
    ...fileLines(call, plan),
    ...noteLines(call.styles, plan.notes),
  ]);
}

/** Shows progress, and lets Ctrl+C or another signal roll the work back in place of cutting it short. */
export async function writing<T>(work: (watch: Pick<ApplyOptions, 'onProgress' | 'signal'>) => Promise<T>): Promise<T> {
  const progress = progressLine('Writing file');
  const cancelling = new AbortController();
  const cancel = (): void => cancelling.abort();
  let isListening = false;
  const onProgress = (done: number, total: number): void => {
    // Until the first write there is nothing to roll back, and Ctrl+C should end the process at once.
    if (!isListening) for (const signal of ENDING_SIGNALS) process.once(signal, cancel);
    isListening = true;
    progress.report(done, total);
  };
  try {
    return await work({ onProgress, signal: cancelling.signal });
  } finally {
    for (const signal of ENDING_SIGNALS) process.off(signal, cancel);
    progress.clear();
  }
}

export function planReport(call: Call, outcome: Outcome, state: 'planned' | 'done'): Report {
  const { title, files, notes, operation } = outcome;
  const changed = count(files.length, 'file');
  const next = operation ? ` To take that back: turnback ${operation.kind === 'undo' ? 'redo' : 'undo'}` : '';
  const result =
    files.length === 0
      ? 'nothing to change.'
      : state === 'planned'
        ? `would change ${changed}.`
        : `changed ${changed}.${next}`;
  return {
    json: { title, files, notes, operation: operation?.id },
    lines: [
      ...fileLines(call, outcome),
      `${call.styles.bold(printable(title))}: ${result}`,
      ...noteLines(call.styles, notes),
    ],
  };
}

function fileLines({ styles }: Call, { files }: Plan): string[] {
  const action = (file: PlannedFile): string =>
    file.action === 'delete' ? styles.red('delete') : file.creates ? styles.green('create') : styles.yellow('rewrite');
  const remark = ({ conflict, changedBy }: PlannedFile): string =>
    conflict
      ? styles.red(`conflict: ${conflict.message}`)
      : changedBy
        ? styles.magenta(`also changed by ${changedBy === 'person' ? 'you' : 'another chat'}`)
        : '';
  const lines = columns(
    files.slice(0, MOST_LISTED).map((file) => [`  ${action(file)}`, printable(file.path), remark(file)]),
  );
  return files.length > MOST_LISTED
    ? [...lines, `  and ${files.length - MOST_LISTED} more; --json lists them all`]
    : lines;
}

/** The engine says what can be done about a refusal; here that gets its flag. */
export async function namingFlags<T>(kind: OperationKind, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof TurnbackError)) throw error;
    const flags = flagsFor(kind, error.code);
    throw flags ? new TurnbackError(error.code, `${error.message.slice(0, -1)} (${flags}).`, error.paths) : error;
  }
}

function flagsFor(kind: OperationKind, code: ErrorCode): string | undefined {
  if (code === 'busy') return '--end-running';
  // For a revert or restore, `changed-since` means that the confirmed plan is stale, which no flag mends.
  const isConflict = code === 'conflict' || (code === 'changed-since' && (kind === 'undo' || kind === 'redo'));
  return isConflict ? '--skip-conflicts, --overwrite' : undefined;
}
