import {
  hasCode,
  type ApplyOptions,
  type OperationRequest,
  type Outcome,
  type Plan,
  type PlanOptions,
  type Turn,
} from '../../checkpoints';
import type { Editor } from '../../views/editor';
import type { FolderContext } from '../../views/folders/folder-context';
import { ask, notify } from '../../views/messages';
import { baseTurn } from '../../views/review/comparison';
import { errorText, noteText } from '../../views/text/engine-words';
import { operationTitle } from '../../views/text/labels';
import { inWorker } from '../../worker';
import { withCancellableProgress, withSpinner } from '../progress';
import { askAboutConflicts } from './conflicts';
import { confirmPlan, leavesCommittedChanges, type PlanAnswer } from './confirm-plan';
import { reportOutcome } from './report-outcome';
import { offerToSave, unsavedDocuments } from './unsaved-editors';

export interface OperationCall {
  folder: FolderContext;
  /** A function is asked again whenever the disk may have changed, as a hunk's number can. */
  request: OperationRequest | (() => Promise<OperationRequest>);
  /** Show each file's fate, and ask first. */
  confirm?: boolean | ((plan: Plan) => Promise<boolean>);
  /** In place of the plain apply, for an operation that is part of more. It runs even if no file is to change. */
  carryOut?: (options: ApplyOptions) => Promise<Outcome | undefined>;
}

/** Every revert, restore, undo and redo in the editor. Each answer that changes the facts leads to a new plan. */
export async function runOperation(editor: Editor, call: OperationCall): Promise<void> {
  const { folder } = call;
  if (!(await becomeIdle(folder))) return;
  const options: PlanOptions = {};
  const wishes = new Set<PlanAnswer>();
  for (;;) {
    const asked = typeof call.request === 'function' ? await call.request() : call.request;
    const request = amended(asked, wishes);
    const plan = await withSpinner('Checking files', inWorker('planOperation', folder.store, request, options));

    const unsaved = unsavedDocuments(folder, plan);
    if (unsaved.length > 0) {
      if (!(await offerToSave(unsaved))) return;
      delete options.conflicts;
      continue;
    }
    // Only a plan that overwrites finds out whether what is in the way can be saved.
    if (plan.files.some(({ conflict }) => (options.conflicts ? conflict?.blocked : conflict))) {
      options.conflicts = await askAboutConflicts(editor, folder, request, plan);
      if (!options.conflicts) return;
      if (options.conflicts === 'overwrite' && !(await isUnchanged(folder, request, plan))) delete options.conflicts;
      continue;
    }
    if (isPointless(call, plan)) return reportNothingToDo(plan);

    const answer = await confirmation(call, request, plan);
    if (!answer) return;
    if (answer !== 'go') {
      wishes.add(answer);
      delete options.conflicts;
    } else if (unsavedDocuments(folder, plan).length === 0) {
      return apply(editor, call, request, { ...options, confirmed: plan });
    }
  }
}

function amended(request: OperationRequest, wishes: Set<PlanAnswer>): OperationRequest {
  const exact = wishes.has('include-committed') ? { exact: true } : {};
  if (request.kind === 'restore') return { ...request, ...exact, keepMine: wishes.has('keep-mine') };
  return request.kind === 'revert' ? { ...request, scope: { ...request.scope, ...exact } } : request;
}

/** An empty undo or redo still counts as a step, and a dialog can still offer the committed changes. */
function isPointless({ carryOut, confirm }: OperationCall, plan: Plan): boolean {
  if (plan.files.length > 0 || carryOut || plan.kind === 'undo' || plan.kind === 'redo') return false;
  return confirm !== true || !leavesCommittedChanges(plan);
}

async function confirmation(
  { confirm, folder }: OperationCall,
  request: OperationRequest,
  plan: Plan,
): Promise<PlanAnswer> {
  if (confirm === true) return confirmPlan(request, plan, turnOf(folder, request));
  return !confirm || (await confirm(plan)) ? 'go' : undefined;
}

function turnOf(folder: FolderContext, request: OperationRequest): Turn | undefined {
  if (request.kind === 'restore') return baseTurn({ folder, scope: { kind: 'turn', turn: request.turn } });
  return request.kind === 'revert' && request.scope.kind === 'turn'
    ? baseTurn({ folder, scope: request.scope })
    : undefined;
}

async function becomeIdle({ store }: FolderContext): Promise<boolean> {
  try {
    await inWorker('prepareOperation', store);
  } catch (error) {
    if (!hasCode(error, 'busy')) throw error;
    if (!(await ask('An agent is still at work here.', errorText(error), 'End Turn and Continue'))) return false;
    await withSpinner('Ending the turn', inWorker('prepareOperation', store, { endRunning: true }));
  }
  return true;
}

/** Leave to overwrite covers the conflicts that the person saw, not one that arose while the dialog was open. */
async function isUnchanged({ store }: FolderContext, request: OperationRequest, seen: Plan): Promise<boolean> {
  const conflicts = ({ files }: Plan): string => JSON.stringify(files.filter((file) => file.conflict));
  return conflicts(await inWorker('planOperation', store, request)) === conflicts(seen);
}

async function apply(
  editor: Editor,
  { folder, carryOut }: OperationCall,
  request: OperationRequest,
  options: PlanOptions & { confirmed: Plan },
): Promise<void> {
  const outcome = await withCancellableProgress(operationTitle(options.confirmed), (progress) =>
    carryOut
      ? carryOut({ ...options, ...progress })
      : inWorker('applyOperation', folder.store, request, { ...options, ...progress }),
  );
  if (!outcome) return;
  editor.log.info(`${outcome.title}: ${outcome.files.length} changed in ${folder.store.folder}`);
  await folder.reload();
  if (outcome.operation) reportOutcome(folder, outcome.operation, outcome.notes);
  else if (!carryOut) reportNothingToDo(outcome);
}

function reportNothingToDo({ notes }: Plan): void {
  const reasons = notes.filter(({ kind }) => kind === 'skipped' || kind === 'checkout-moved').map(noteText);
  notify('info', `Nothing was changed. ${reasons.join(' ') || 'The files are already as they were.'}`);
}
