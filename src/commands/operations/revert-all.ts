import type { Editor } from '../../views/editor';
import { comparisonOf, type Source } from '../subject';
import { runOperation } from './run-operation';

export async function revertAll(editor: Editor, source: Source): Promise<void> {
  const { folder, scope } = comparisonOf(editor, source);
  await runOperation(editor, { folder, request: { kind: 'revert', scope }, confirm: true });
}
