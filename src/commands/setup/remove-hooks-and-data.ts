import { count, listStores } from '../../checkpoints';
import { setContext } from '../../views/context-keys';
import type { Editor } from '../../views/editor';
import { ask, notify } from '../../views/messages';
import { inWorker } from '../../worker';
import { whenPrepared } from './readiness';

export async function removeHooksAndData({ data, folders }: Editor): Promise<void> {
  const stores = count(listStores(data).length, 'folder');
  const detail = `Every agent is disconnected, and the history of ${stores} is deleted from ${data.path}. This cannot be undone. Your projects stay as they are.`;
  if (!(await ask("Remove Turnback's hooks and all its data?", detail, 'Remove Everything'))) return;
  await whenPrepared();
  const { problems } = await inWorker('removeHooksAndData', data);
  setContext('isConnected', false);
  for (const folder of folders.all) await folder.reload();
  if (problems.length > 0) notify('error', `Not everything was removed. ${problems.join(' ')}`);
  else notify('info', "Turnback's hooks and data are removed.");
}
