import * as vscode from 'vscode';
import { TurnbackError } from '../../checkpoints';
import { STATUSES } from '../../views/decorations';
import type { Editor } from '../../views/editor';
import { cautionsOf, revertVerb } from '../../views/review/comparison';
import { joinParts, lineCounts } from '../../views/text/labels';
import { withoutIcons } from '../../views/text/plain-text';
import { comparisonOf, type Source } from '../subject';
import { runOperation } from './run-operation';

export async function revertSelected(editor: Editor, source: Source): Promise<void> {
  const loaded = await editor.review.changesOf(comparisonOf(editor, source));
  const { folder, scope, changes } = loaded;
  const cautions = cautionsOf(loaded);
  const choices = changes.files
    .filter((file) => !file.reverted)
    .map((file) => {
      const caution = joinParts(file.editedLater && 'Edited later', cautions.get(file.path));
      const description = joinParts(STATUSES[file.status].name, lineCounts([file]), caution);
      return { label: withoutIcons(file.path), description, picked: caution === '', path: file.path };
    });
  if (choices.length === 0) throw new TurnbackError('not-found', 'No change is left to take back.');
  const chosen = await vscode.window.showQuickPick(choices, {
    title: `${revertVerb(scope)} Selected Files`,
    placeHolder: 'Filter files. The box on the left selects all.',
    canPickMany: true,
    matchOnDescription: true,
  });
  if (!chosen?.length) return;
  await runOperation(editor, { folder, request: { kind: 'revert', scope, paths: chosen.map(({ path }) => path) } });
}
