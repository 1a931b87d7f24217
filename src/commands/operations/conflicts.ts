import * as vscode from 'vscode';
import type { Action, PlannedFile, PlanOptions, Question, Scope } from '../../app';
import { realPathOf, statOf } from '../../system/files';
import { nameOf } from '../../system/paths';
import { versionUri } from '../../views/diff/version-uri';
import type { Editor } from '../../views/editor';
import type { FolderContext } from '../../views/folders/folder-context';
import { ask } from '../../views/messages';
import { boundedList } from '../../views/text/labels';
import { oneLine, withoutIcons } from '../../views/text/plain-text';
import { conflictText, count } from '../../wording';

/** Undefined when the person cancels, or goes to compare. */
export async function askAboutConflicts(
  editor: Editor,
  folder: FolderContext,
  action: Action,
  { plan, conflicts }: Question & { about: 'conflicts' },
): Promise<PlanOptions['conflicts']> {
  const others = plan.files.length - conflicts.length;
  const reasons = conflicts.map(({ path, conflict }) => `${oneLine(path)} ${conflict ? conflictText(conflict) : ''}.`);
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
  if (answer === 'Compare') await compare(editor, folder, action, conflicts);
  return answer === 'Skip' ? 'skip' : answer === 'Overwrite Anyway' ? 'overwrite' : undefined;
}

/** Shows the version that would come back beside the file as it is now. */
async function compare(editor: Editor, folder: FolderContext, action: Action, conflicts: PlannedFile[]): Promise<void> {
  const choices = conflicts.map(({ path, conflict }) => ({
    label: withoutIcons(path),
    description: conflict && conflictText(conflict),
    path,
  }));
  const choice =
    choices.length === 1
      ? choices[0]
      : await vscode.window.showQuickPick(choices, { placeHolder: 'Choose a file to compare' });
  if (!choice) return;
  const viewed = { folder, scope: scopeTakenBack(folder, action) };
  const { changes } = await editor.review.changesOf(viewed);
  const path = changes.files.find(({ from }) => from === choice.path)?.path ?? choice.path;
  const earlier = versionUri(viewed, 'before', path);
  const now = folder.fileUri(choice.path);
  if (statOf(realPathOf(now.fsPath))?.isFile())
    await vscode.commands.executeCommand('vscode.diff', earlier, now, `${nameOf(choice.path)} (Earlier ↔ Now)`);
  else await vscode.commands.executeCommand('vscode.open', earlier);
}

function scopeTakenBack({ history }: FolderContext, action: Action): Scope {
  if (action.kind === 'revert') return action.scope;
  if (action.kind === 'restore' || action.kind === 'rewind')
    return { kind: 'since', turn: action.turn, exact: action.exact };
  return { kind: 'turn', turn: `op:${(action.kind === 'redo' ? history.redoable : history.undoable)?.id ?? 0}` };
}
