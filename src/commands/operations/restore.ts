import type { Action, SpanRef } from '../../app';
import type { Editor } from '../../views/editor';
import { firstEntry, type FolderScope } from '../../views/review/folder-scope';
import { operationTitle } from '../../views/text/labels';
import { TurnbackError } from '../../wording';
import { findScope, folderOf, rowOf, type Source } from '../command-target';
import { pickTurn } from '../pick-turn';
import { runAction } from './run-action';

/** Acts on the turn in view, and asks which when no single turn is. */
export async function restore(editor: Editor, source: Source): Promise<void> {
  const folder = await folderOf(editor, source);
  if (!folder) return;
  const viewed = findScope(editor, source);
  const turn = turnInView(viewed) ?? (await pickTurn(folder.history, 'Restore the files to before which turn?'));
  if (turn === undefined) return;
  const action = { kind: 'restore' as const, turn, exact: viewed?.scope.exact };
  await runAction(editor, { folder, action, dialog: { entry: firstEntry({ folder, scope: { kind: 'turn', turn } }) } });
}

function turnInView(viewed: FolderScope | undefined): SpanRef | undefined {
  if (!viewed || !('turn' in viewed.scope)) return undefined;
  return viewed.scope.turn;
}

export function undo(editor: Editor, source: Source): Promise<void> {
  return takeBack(editor, source, 'undo');
}

export function redo(editor: Editor, source: Source): Promise<void> {
  return takeBack(editor, source, 'redo');
}

async function takeBack(editor: Editor, source: Source, kind: 'undo' | 'redo'): Promise<void> {
  const inView = await folderOf(editor, source);
  if (!inView) return;
  const row = rowOf(source);
  const folder = row ? inView : editor.folders.lastOperatedOn(inView);
  // An old toast's button must not take back a newer operation.
  const action = async (): Promise<Action> => {
    await folder.reload();
    const next = kind === 'undo' ? folder.history.undoable : folder.history.redoable;
    if (row?.row !== 'operation' || row.operation.id === next?.id) return { kind };
    const problem = `Nothing was changed: "${operationTitle(row.operation)}" is no longer the latest operation.`;
    throw new TurnbackError('not-found', `${problem} History can restore the files to before it.`);
  };
  await runAction(editor, { folder, action });
}
