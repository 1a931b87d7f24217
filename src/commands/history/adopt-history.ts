import { adopt, count, readHistory, type Store } from '../../checkpoints';
import type { Editor } from '../../views/editor';
import type { FolderContext } from '../../views/folders/folder-context';
import { notify } from '../../views/messages';
import { withSpinner } from '../progress';
import { whenPrepared } from '../setup/readiness';

export async function adoptHistory({ folders }: Editor, folder: FolderContext, earlier: Store): Promise<void> {
  const turns = count(readHistory(earlier).turns.length, 'turn');
  await whenPrepared();
  await withSpinner('Adopting the earlier history', adopt(folder.store, earlier));
  folders.rescan();
  notify('info', `Adopted ${turns}.`);
}
