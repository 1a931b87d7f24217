import { count, loadHistory, type Store } from '../../checkpoints';
import type { Editor } from '../../views/editor';
import type { FolderContext } from '../../views/folders/folder-context';
import { notify } from '../../views/messages';
import { inWorker } from '../../worker';
import { withSpinner } from '../progress';
import { whenPrepared } from '../setup/readiness';

export async function adoptHistory({ folders, review }: Editor, folder: FolderContext, earlier: Store): Promise<void> {
  const turns = count((await loadHistory(earlier)).turns.length, 'turn');
  await whenPrepared();
  await withSpinner('Adopting the earlier history', inWorker('adopt', folder.store, earlier));
  await folders.reload();
  // The folder's own turns have new numbers.
  await review.show();
  notify('info', `Adopted ${turns}.`);
}
