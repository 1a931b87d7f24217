import { TurnbackError, type OperationRequest } from '../../checkpoints';
import type { Editor } from '../../views/editor';
import { operationTitle } from '../../views/text/labels';
import { folderOf, rowOf, type Source } from '../subject';
import { runOperation } from './run-operation';

export function undo(editor: Editor, source: Source): Promise<void> {
  return takeBack(editor, source, 'undo');
}

export function redo(editor: Editor, source: Source): Promise<void> {
  return takeBack(editor, source, 'redo');
}

async function takeBack(editor: Editor, source: Source, kind: 'undo' | 'redo'): Promise<void> {
  const folder = await folderOf(editor, source);
  if (!folder) return;
  const row = rowOf(source);
  // An old toast's button must not take back a newer operation.
  const request = async (): Promise<OperationRequest> => {
    await folder.reload();
    const next = kind === 'undo' ? folder.history.undoable : folder.history.redoable;
    if (row?.row !== 'operation' || row.operation.id === next?.id) return { kind };
    const problem = `Nothing was changed: "${operationTitle(row.operation)}" is no longer the latest step.`;
    throw new TurnbackError('not-found', `${problem} History can restore the files to before it.`);
  };
  await runOperation(editor, { folder, request });
}
