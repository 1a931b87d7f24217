import * as vscode from 'vscode';
import { count, type OperationRequest, type Plan, type PlannedFile, type Turn } from '../../checkpoints';
import { ask } from '../../views/messages';
import { revertVerb } from '../../views/review/comparison';
import { noteText } from '../../views/text/engine-words';
import { boundedList, joinParts, operationTitle, turnTitle } from '../../views/text/labels';
import { oneLine, withoutIcons } from '../../views/text/plain-text';

/** A longer list pushes a dialog's buttons off a small screen. */
const FILES_IN_DIALOG = 10;
const SHOW_ALL = 'Show All Files';

/** `go` accepts the plan. The others ask for another. */
export type PlanAnswer = 'go' | 'keep-mine' | 'include-committed' | undefined;

export async function confirmPlan(request: OperationRequest, plan: Plan, turn?: Turn): Promise<PlanAnswer> {
  const { files } = plan;
  const title = operationTitle(plan);
  const verb = request.kind === 'revert' ? revertVerb(request.scope) : 'Restore';
  const canKeepMine =
    request.kind === 'restore' &&
    typeof request.turn === 'number' &&
    !request.keepMine &&
    files.some((file) => file.changedBy);
  const answers = new Map<string, PlanAnswer>();
  if (files.length > 0) answers.set(`${verb} ${count(files.length, 'file')}`, 'go');
  if (canKeepMine) answers.set('Keep My Edits', 'keep-mine');
  if (leavesCommittedChanges(plan)) answers.set('Include Committed Changes', 'include-committed');
  const buttons = [...answers.keys(), ...(files.length > FILES_IN_DIALOG ? [SHOW_ALL] : [])];
  for (;;) {
    const button = await ask(`${title}?`, describePlan(plan, turn), ...buttons);
    if (button !== SHOW_ALL) return answers.get(button ?? '');
    const items = files.map((file) => ({ label: withoutIcons(file.path), description: fateOf(file) }));
    await vscode.window.showQuickPick(items, {
      title: withoutIcons(title),
      placeHolder: 'Press Escape to go back',
      matchOnDescription: true,
    });
  }
}

export function leavesCommittedChanges({ notes }: Plan): boolean {
  return notes.some(({ hidden }) => hidden);
}

export function describePlan({ kind, files, notes }: Plan, turn?: Turn): string {
  const fates = files.slice(0, FILES_IN_DIALOG).map((file) => `${oneLine(file.path)}: ${fateOf(file)}`);
  return [
    ...(turn?.prompt ? [`“${turnTitle(turn)}”`] : []),
    boundedList(fates, FILES_IN_DIALOG, files.length) || 'No file will change.',
    ...notes.filter(({ kind }) => kind === 'branch-differs').map(({ message }) => `⚠ ${message}`),
    ...notes
      .filter(({ kind }) => kind !== 'branch-differs')
      .slice(0, 3)
      .map(noteText),
    `${kind === 'restore' ? 'Ignored files are not covered, and commits stay as they are. ' : ''}You can undo this.`,
  ].join('\n\n');
}

function fateOf({ action, creates, changedBy, conflict }: PlannedFile): string {
  const fate = action === 'delete' ? 'will be deleted' : creates ? 'will come back' : 'will be changed back';
  const author = changedBy === 'person' ? 'has your edits' : "has another chat's edits";
  return joinParts(fate, changedBy && author, conflict && 'overwrites a conflict');
}
