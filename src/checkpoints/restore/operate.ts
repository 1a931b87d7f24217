import { hasCode, TurnbackError } from '../errors';
import { DamagedObject } from '../git/object-format';
import type { ApplyOptions, OperationRequest, Outcome, Plan, PlanOptions } from '../model';
import { some } from '../phrases';
import { checkSeal } from '../record/mend';
import { withReader, withWriter } from '../access';
import { isAbandoned } from '../store/activity';
import { readHistory, readRecent } from '../store/journal';
import { requireFolder, requireRecording } from '../store/status';
import type { Store } from '../store/store';
import { closeAbandonedTurns } from '../turns';
import { changedMeanwhile } from './apply';
import { endRunningTurns, requireIdle } from './busy';
import { carryOut } from './intent';
import { makePlan } from './plan';
import { saveAround } from './save';

const PATHS_IN_JOURNAL = 50;
const PAST_TENSE = { revert: 'reverted', restore: 'restored', undo: 'undone', redo: 'redone' };

/** What `applyOperation` would do. It changes nothing. */
export async function planOperation(store: Store, request: OperationRequest, options: PlanOptions = {}): Promise<Plan> {
  requireFolder(store);
  requireRecording(store);
  return withReader(store, async (session) => {
    const { plan, steps } = await makePlan(session, readHistory(store), request, options);
    const sizes = await session.objects.sizes(steps.flatMap((step) => step.to?.oid ?? []));
    if (sizes.includes(undefined)) throw new DamagedObject('missing');
    return plan;
  });
}

export async function applyOperation(
  store: Store,
  request: OperationRequest,
  options: ApplyOptions = {},
): Promise<Outcome> {
  // A request that makes no sense must not end anyone's turn.
  if (options.endRunning) await planOperation(store, request, options);
  await prepareOperation(store, options);
  return withWriter(store, async (writer) => {
    // It may have gone during the wait for the lock, with an operation unfinished.
    requireFolder(store);
    requireIdle(store);
    checkSeal(writer);
    const history = readHistory(store);
    const worked = await makePlan(writer, history, request, options);
    const { plan, steps, turn, reverses } = worked;
    if (options.confirmed) requireSamePlan(options.confirmed, plan);
    requireNoConflict(
      options.conflicts === 'overwrite'
        ? { ...plan, files: plan.files.filter(({ conflict }) => conflict?.blocked) }
        : plan,
    );
    // An undo with nothing left to do still counts, so that the next one reaches further back.
    if (steps.length === 0 && reverses === undefined) return plan;

    const paths = plan.files.slice(0, PATHS_IN_JOURNAL).map((file) => file.path);
    const described = {
      kind: plan.kind,
      title: plan.title,
      turn,
      reverses,
      files: steps.length,
      paths,
      details: options.details,
    };
    await carryOut(
      writer,
      { id: history.state.nextOperation, ...described, ...(await saveAround(writer, worked)) },
      steps,
      options,
    );
    return { ...plan, operation: writer.journal.recent.operations.at(-1) };
  });
}

/** Ends the turns that may be ended, and refuses if the folder is still not ready. Callers that ask first do this first. */
export async function prepareOperation(store: Store, { endRunning }: ApplyOptions = {}): Promise<void> {
  requireFolder(store);
  requireRecording(store);
  try {
    if (endRunning) await endRunningTurns(store);
    else if (readRecent(store).running.some(isAbandoned)) await closeAbandonedTurns(store);
  } catch (error) {
    // The turns are closed all the same, and a folder over its limits may be just what needs restoring.
    if (!hasCode(error, 'paused')) throw error;
  }
  requireIdle(store);
}

export function requireNoConflict({ kind, files }: Plan): void {
  const conflicts = files.flatMap(({ path, conflict }) => (conflict ? [{ path, ...conflict }] : []));
  if (conflicts.length === 0) return;
  const code = conflicts.some(({ reason }) => reason === 'changed-since') ? 'changed-since' : 'conflict';
  const reasons = some(
    conflicts.map(({ path, message }) => `${path} ${message}`),
    '; ',
  );
  const them = conflicts.length === 1 ? 'it' : 'them';
  const remedy = conflicts.some(({ blocked }) => blocked) ? 'clear the way by hand' : `overwrite ${them}`;
  throw new TurnbackError(
    code,
    `Nothing was ${PAST_TENSE[kind]}: ${reasons}. Skip ${them}, or ${remedy}.`,
    conflicts.map(({ path }) => path),
  );
}

/** The person agreed to these files as they were then. Fewer is fine. */
function requireSamePlan(confirmed: Plan, plan: Plan): void {
  const agreed = new Map(confirmed.files.map((file) => [file.path, file]));
  const moved = plan.files.filter(
    ({ path, action, currentId }) => agreed.get(path)?.action !== action || agreed.get(path)?.currentId !== currentId,
  );
  if (moved.length > 0) throw changedMeanwhile(moved.map((file) => file.path));
}
