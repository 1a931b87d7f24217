// Works out what an operation would do. Nothing here writes in the folder.
import { selectChanges, type Comparison } from '../compare/comparison';
import { pairRenames } from '../compare/git-diff';
import { compareOperation, compareScope, compareTurn, startOf } from '../compare/scopes';
import { TurnbackError } from '../errors';
import type { Note, Operation, OperationRequest, Plan, PlannedFile, PlanOptions } from '../model';
import { paced } from '../pacer';
import { byPath } from '../paths';
import { count, some } from '../phrases';
import type { Checkpoint } from '../record/checkpoint';
import type { History } from '../store/history';
import type { Session } from '../store/session';
import { markOtherAuthors } from './authors';
import { Draft } from './draft';
import { onlyHunk } from './hunks';
import { CONFLICT_MESSAGES, type Step } from './step';
import { stagedNotes } from './still-staged';
import { mergeBack, putBack, putBackIfUnchanged } from './take-back';

export interface WorkedPlan extends Pick<Operation, 'turn' | 'reverses'> {
  plan: Plan;
  steps: Step[];
  /** A snapshot, if planning took one. */
  present?: Checkpoint;
}

type Drafted = Pick<Comparison, 'title' | 'turn' | 'since' | 'notes' | 'present'> & { reverses?: number };
type Request<Kind> = Extract<OperationRequest, { kind: Kind }>;

const PREFIXES = { undo: 'Undo: ', redo: 'Redo: ' };

export async function makePlan(
  session: Session,
  history: History,
  request: OperationRequest,
  options: PlanOptions,
): Promise<WorkedPlan> {
  const draft = new Draft(session);
  const drafted = await fill(draft, history, request);
  const leftAlone = await draft.leaveOffLimits();
  const { steps, skipped } = await draft.finish(options.conflicts);
  const [staged] = await Promise.all([
    stagedNotes(session, steps),
    markOtherAuthors(session, history, steps, drafted.since ?? sinceLastCommit(history), drafted.turn?.chat),
  ]);
  const rank = (step: Step): number => (step.conflict ? 0 : step.changedBy ? 1 : 2);
  const files = [...steps].sort((a, b) => rank(a) - rank(b) || byPath(a, b)).map(plannedFile);
  const notes = [...skippedNotes(skipped), ...offLimitsNotes(leftAlone), ...drafted.notes, ...staged];
  return {
    plan: { kind: request.kind, title: drafted.title, files, notes },
    steps,
    turn: drafted.turn?.id,
    reverses: drafted.reverses,
    present: drafted.present,
  };
}

function fill(draft: Draft, history: History, request: OperationRequest): Promise<Drafted> {
  switch (request.kind) {
    case 'revert':
      return revert(draft, history, request);
    case 'restore':
      return request.keepMine ? restoreKeepingMine(draft, history, request) : restore(draft, history, request);
    default:
      return reverse(draft, history, request.kind);
  }
}

async function revert(
  draft: Draft,
  history: History,
  { scope, paths = [], hunk }: Request<'revert'>,
): Promise<Drafted> {
  const { session } = draft;
  const comparison = await compareScope(session, history, scope);
  let changes = selectChanges(comparison, await pairRenames(session, comparison.changes), paths);
  if (hunk !== undefined) {
    const [only, ...others] = changes;
    if (!only || others.length > 0)
      throw new TurnbackError(
        'usage',
        `A hunk belongs to one file, and ${count(changes.length, 'file')} changed. Name the file.`,
      );
    changes = [await onlyHunk(session, only, hunk, await draft.current(only.path))];
  }
  await paced(changes, (change) => (scope.kind === 'turn' ? mergeBack(draft, change) : putBack(draft, change)));
  const part =
    paths.length === 0
      ? ''
      : `${hunk === undefined ? '' : `hunk ${hunk} of `}${some(paths.map((path) => path || '.'))} in `;
  return { ...comparison, title: `${scope.kind === 'uncommitted' ? 'Discard' : 'Revert'} ${part}${comparison.title}` };
}

async function restore(draft: Draft, history: History, { turn, exact }: Request<'restore'>): Promise<Drafted> {
  const comparison = await compareScope(draft.session, history, { kind: 'since', turn, exact });
  await paced(comparison.changes, (change) => putBack(draft, change));
  return { ...comparison, title: restoreTitle(history, turn) };
}

async function restoreKeepingMine(
  draft: Draft,
  history: History,
  { turn: ref, exact }: Request<'restore'>,
): Promise<Drafted> {
  const { turn: first } = startOf(history, ref);
  if (!first)
    throw new TurnbackError('usage', `Keeping your edits reverts a chat's turns, and ${ref} belongs to no chat.`);
  const notes = new Map<string, Note>();
  for (const turn of history.turns.filter(({ chat, id }) => chat === first.chat && id >= first.id).reverse()) {
    const comparison = await compareTurn(draft.session, history, turn, exact);
    await paced(await pairRenames(draft.session, comparison.changes), (change) => mergeBack(draft, change));
    for (const note of comparison.notes) notes.set(note.message, note);
  }
  return {
    title: `${restoreTitle(history, ref)}, keeping your edits`,
    turn: first,
    since: first.startedAt,
    notes: [...notes.values()],
  };
}

/** An undo and a redo both take back one operation: the redo, an undo. */
async function reverse(draft: Draft, history: History, kind: 'undo' | 'redo'): Promise<Drafted> {
  const target = kind === 'undo' ? history.undoable : history.redoable;
  const comparison = target && (await compareOperation(draft.session, history, `op:${target.id}`));
  if (!comparison) throw new TurnbackError('not-found', `There is nothing to ${kind}.`);
  await paced(comparison.changes, (change) => putBackIfUnchanged(draft, change));
  const title = PREFIXES[kind] + originalTitle(target);
  return { ...comparison, title, turn: history.turns.find(({ id }) => id === target.turn), reverses: target.id };
}

/** Taken from its own title, since retention may have dropped the operation that it reverses. */
function originalTitle({ kind, title }: Operation): string {
  return kind === 'undo' || kind === 'redo' ? title.slice(PREFIXES[kind].length) : title;
}

export function restoreTitle(history: History, ref: Request<'restore'>['turn']): string {
  const { turn, title } = startOf(history, ref);
  return turn?.kind === 'checkpoint' ? `Restore to checkpoint ${turn.id}` : `Restore to before ${title}`;
}

/** As near as the history knows: the start of the last turn in which the checkout moved. */
function sinceLastCommit(history: History): number {
  return (history.turns.findLast((turn) => turn.checkoutMoved) ?? history.turns.slice(-50)[0])?.startedAt ?? 0;
}

function plannedFile({ path, from, to, conflict, blocked, changedBy }: Step): PlannedFile {
  const message = blocked
    ? 'cannot be read, or has something in its way that cannot be saved'
    : conflict && CONFLICT_MESSAGES[conflict];
  return {
    path,
    action: to ? 'write' : 'delete',
    creates: !from && to !== undefined,
    conflict: conflict && message ? { reason: conflict, message, ...(blocked && { blocked }) } : undefined,
    changedBy,
    currentId: from?.oid,
  };
}

function skippedNotes(skipped: Step[]): Note[] {
  const paths = skipped.map(({ path }) => path);
  return paths.length > 0 ? [{ kind: 'skipped', message: `Skipped ${some(paths)}, because of conflicts.`, paths }] : [];
}

function offLimitsNotes(byReason: Map<string, string[]>): Note[] {
  return [...byReason].map(([reason, paths]) => ({
    kind: 'skipped',
    message: `Left ${some(paths)} alone: ${reason}.`,
    paths,
  }));
}
