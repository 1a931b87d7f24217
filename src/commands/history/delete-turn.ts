import type { Editor } from '../../views/editor';
import type { TurnNode } from '../../views/history/history-nodes';
import { ask } from '../../views/messages';
import { turnName, turnTitle } from '../../views/text/labels';
import { inWorker } from '../../worker';
import { withSpinner } from '../progress';

export async function deleteTurn(_: Editor, { folder, turn }: TurnNode): Promise<void> {
  const detail = `“${turnTitle(turn)}”\n\nThis deletes its prompt and checkpoints, and cannot be undone. Your files stay as they are.`;
  if (!(await ask(`Delete ${turnName(turn).toLowerCase()} from the history?`, detail, 'Delete'))) return;
  await withSpinner('Deleting the turn', inWorker('forget', folder.store, { turn: turn.id }));
}
