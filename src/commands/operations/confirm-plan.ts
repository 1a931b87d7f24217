import * as vscode from 'vscode';
import { count, type OperationRequest, type Plan, type PlannedFile, type Turn } from '../../checkpoints';
import { ask } from '../../views/messages';
import { revertVerb } from '../../views/review/comparison';
import { boundedList, joinParts, turnTitle } from '../../views/text/labels';
import { oneLine, withoutIcons } from '../../views/text/plain-text';

/** A longer list pushes a dialog's buttons off a small screen. */
const FILES_IN_DIALOG = 10;
const KEEP_MINE = 'Keep My Edits';
const SHOW_ALL = 'Show All Files';

export async function confirmPlan(
  request: OperationRequest,
  plan: Plan,
  turn?: Turn,
): Promise<'go' | 'keep-mine' | undefined> {
  const { files, title } = plan;
  const verb = request.kind === 'revert' ? revertVerb(request.scope) : 'Restore';
  const go = `${verb} ${count(files.length, 'file')}`;
  const canKeepMine =
    request.kind === 'restore' &&
    typeof request.turn === 'number' &&
    !request.keepMine &&
    files.some((file) => file.changedBy);
  const detail = describePlan(plan, turn);
  const answers = [go, ...(canKeepMine ? [KEEP_MINE] : []), ...(files.length > FILES_IN_DIALOG ? [SHOW_ALL] : [])];
  for (;;) {
    const answer = await ask(`${title}?`, detail, ...answers);
    if (answer === undefined) return undefined;
    if (answer !== SHOW_ALL) return answer === go ? 'go' : 'keep-mine';
    const items = files.map((file) => ({ label: withoutIcons(file.path), description: fateOf(file) }));
    await vscode.window.showQuickPick(items, {
      title: withoutIcons(title),
      placeHolder: 'Press Escape to go back',
      matchOnDescription: true,
    });
  }
}

export function describePlan({ kind, files, notes }: Plan, turn?: Turn): string {
  const fates = files.slice(0, FILES_IN_DIALOG).map((file) => `${oneLine(file.path)}: ${fateOf(file)}`);
  return [
    ...(turn?.prompt ? [`“${turnTitle(turn)}”`] : []),
    boundedList(fates, FILES_IN_DIALOG, files.length) || 'No file changes.',
    ...notes.filter(({ kind }) => kind === 'branch-differs').map(({ message }) => `⚠ ${message}`),
    ...notes
      .filter(({ kind }) => kind !== 'branch-differs')
      .slice(0, 3)
      .map(({ message }) => message),
    `${kind === 'restore' ? 'Ignored files are not covered, and commits stay as they are. ' : ''}You can undo this.`,
  ].join('\n\n');
}

function fateOf({ action, creates, changedBy, conflict }: PlannedFile): string {
  const fate = action === 'delete' ? 'will be deleted' : creates ? 'will come back' : 'will be changed back';
  const author = changedBy === 'person' ? 'has your edits' : "has another chat's edits";
  return joinParts(fate, changedBy && author, conflict && 'overwrites a conflict');
}
