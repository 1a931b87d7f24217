import { afterCheckpoint } from '../../agents';
import type { Store, Turn } from '../../checkpoints';
import type { Editor } from '../../views/editor';
import { installationOf } from '../setup/installation';

/** Starts what a hook would start, and brings the views up to date before the command returns. */
export async function afterRecording(editor: Editor, store: Store, turn: Turn): Promise<number> {
  afterCheckpoint(store, turn, installationOf(editor).bundleDirectory);
  await editor.folders.withStore(store.id)?.reload();
  await editor.review.refresh();
  return turn.id;
}
