import { isAtOrUnder, TurnbackError, type Scope } from '../../checkpoints';
import type { Editor } from '../../views/editor';
import { loadChanges } from '../../views/review/load-changes';
import { inWorker } from '../../worker';
import { pickTurn } from '../pick-turn';
import { withSpinner } from '../progress';
import { locationOf, type Source } from '../subject';

/** The turns that changed a file, or anything in a folder. */
export async function showFileHistory(editor: Editor, source: Source): Promise<void> {
  const { folder, path } = locationOf(editor, source);
  const matches = (candidate: string | undefined): boolean => candidate !== undefined && isAtOrUnder(candidate, path);
  const found = await withSpinner('Searching the history', inWorker('turnsChanging', folder.store, path));
  const turns = folder.history.turns.filter(({ id }) => found.has(id));
  if (turns.length === 0) throw new TurnbackError('not-found', `No recorded turn changed ${path || folder.name}.`);
  const turn = await pickTurn({ turns }, `Turns that changed ${path || folder.name}`);
  if (turn === undefined) return;
  // A change that went into a commit shows only in the exact comparison.
  for (const exact of [false, true]) {
    const scope: Scope = { kind: 'turn', turn, exact };
    const { changes } = await loadChanges({ folder, scope });
    const file = changes.files.find((change) => matches(change.path) || matches(change.from));
    if (!file) continue;
    await editor.review.show({ folder, scope });
    return editor.diffs.openFile({ folder, scope, file });
  }
  throw new TurnbackError('not-found', `Another chat changed ${path} while this turn ran. Choose that chat's turn.`);
}
