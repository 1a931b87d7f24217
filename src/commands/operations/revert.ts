import type { Editor } from '../../views/editor';
import { selectionOf, type Source } from '../subject';
import { runOperation } from './run-operation';

/** Files, folders or a multiple selection. It asks nothing, since the toast has Undo. */
export async function revert(editor: Editor, source: Source, ...more: (Source | Source[])[]): Promise<void> {
  const { folder, scope, paths } = selectionOf(editor, source, ...more);
  await runOperation(editor, { folder, request: { kind: 'revert', scope, paths } });
}
