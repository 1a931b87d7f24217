import type { TurnRef } from '../../checkpoints';
import type { Editor } from '../../views/editor';
import type { Comparison } from '../../views/review/comparison';
import { pickTurn } from '../pick-turn';
import { findComparison, folderOf, type Source } from '../subject';
import { runOperation } from './run-operation';

/** Acts on the turn in view, and asks which when no single turn is. */
export async function restore(editor: Editor, source: Source): Promise<void> {
  const folder = await folderOf(editor, source);
  if (!folder) return;
  const comparison = findComparison(editor, source);
  const turn = turnInView(comparison) ?? (await pickTurn(folder.history, 'Restore the files to before which turn?'));
  if (turn === undefined) return;
  const request = { kind: 'restore' as const, turn, exact: comparison?.scope.exact };
  await runOperation(editor, { folder, request, confirm: true });
}

function turnInView(comparison: Comparison | undefined): TurnRef | undefined {
  if (!comparison || !('turn' in comparison.scope)) return undefined;
  return comparison.scope.turn;
}
