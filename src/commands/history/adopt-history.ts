import { count, loadHistory, type Store } from '../../checkpoints';
import type { Editor } from '../../views/editor';
import type { FolderContext } from '../../views/folders/folder-context';
import { notify } from '../../views/messages';
import { inWorker } from '../../worker';
import { withSpinner } from '../progress';
import { whenPrepared } from '../setup/readiness';

export async function adoptHistory({ folders }: Editor, folder: FolderContext, earlier: Store): Promise<void> {
  const turns = count((await loadHistory(earlier)).turns.length, 'turn');
  await whenPrepared();
  await withSpinner('Adopting the earlier history', inWorker('adopt', folder.store, earlier));
  folders.rescan();
  notify('info', `Adopted ${turns}.`);
}
