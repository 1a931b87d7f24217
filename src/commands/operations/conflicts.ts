import * as vscode from 'vscode';
import {
  count,
  nameOf,
  realPathOf,
  statOf,
  type OperationRequest,
  type Plan,
  type PlanOptions,
  type PlannedFile,
  type Scope,
} from '../../checkpoints';
import { versionUri } from '../../views/diff/version-uri';
import type { Editor } from '../../views/editor';
import type { FolderContext } from '../../views/folders/folder-context';
import { ask } from '../../views/messages';
import { boundedList } from '../../views/text/labels';
import { oneLine, withoutIcons } from '../../views/text/plain-text';

/** Undefined when the person cancels, or goes to compare. */
export async function askAboutConflicts(
  editor: Editor,
  folder: FolderContext,
  request: OperationRequest,
  plan: Plan,
): Promise<PlanOptions['conflicts']> {
  const conflicts = plan.files.filter((file) => file.conflict);
  const others = plan.files.length - conflicts.length;
  const reasons = conflicts.map(({ path, conflict }) => `${oneLine(path)} ${conflict?.message ?? ''}.`);
  const canOverwrite = !conflicts.some(({ conflict }) => conflict?.blocked);
  const skipping = others > 0 ? `Skip goes on with the other ${count(others, 'file')}. ` : '';
  const overwriting = canOverwrite
    ? 'Overwriting can be undone.'
    : 'What cannot be saved is never overwritten, so clear the way by hand.';
  const answer = await ask(
    `${count(conflicts.length, 'file')} ${conflicts.length === 1 ? 'has' : 'have'} a conflict. Nothing was changed yet.`,
    `${boundedList(reasons, 8)}\n\n${skipping}${overwriting}`,
    ...(canOverwrite ? (['Compare', 'Skip', 'Overwrite Anyway'] as const) : (['Skip'] as const)),
  );
  if (answer === 'Compare') await compare(editor, folder, request, conflicts);
  return answer === 'Skip' ? 'skip' : answer === 'Overwrite Anyway' ? 'overwrite' : undefined;
}

/** Shows the version that would come back beside the file as it is now. */
async function compare(
  editor: Editor,
  folder: FolderContext,
  request: OperationRequest,
  conflicts: PlannedFile[],
): Promise<void> {
  const choices = conflicts.map(({ path, conflict }) => ({
    label: withoutIcons(path),
    description: conflict?.message,
    path,
  }));
  const choice =
    choices.length === 1
      ? choices[0]
      : await vscode.window.showQuickPick(choices, { placeHolder: 'Choose a file to compare' });
  if (!choice) return;
  const comparison = { folder, scope: scopeTakenBack(folder, request) };
  const { changes } = await editor.review.changesOf(comparison);
  const path = changes.files.find(({ from }) => from === choice.path)?.path ?? choice.path;
  const earlier = versionUri(comparison, 'before', path);
  const now = folder.fileUri(choice.path);
  if (statOf(realPathOf(now.fsPath))?.isFile())
    await vscode.commands.executeCommand('vscode.diff', earlier, now, `${nameOf(choice.path)} (Earlier ↔ Now)`);
  else await vscode.commands.executeCommand('vscode.open', earlier);
}

function scopeTakenBack({ history }: FolderContext, request: OperationRequest): Scope {
  if (request.kind === 'revert') return request.scope;
  if (request.kind === 'restore') return { kind: 'since', turn: request.turn, exact: request.exact };
  return { kind: 'turn', turn: `op:${(request.kind === 'undo' ? history.undoable : history.redoable)?.id ?? 0}` };
}
