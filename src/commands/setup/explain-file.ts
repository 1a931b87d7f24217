import { includePath } from '../../checkpoints';
import type { Editor } from '../../views/editor';
import type { FolderContext } from '../../views/folders/folder-context';
import { command, notify } from '../../views/messages';
import { inWorker } from '../../worker';
import { locationOf, type Source } from '../subject';

/** Whether the next checkpoint would hold a file or a folder, and by which rule. */
export async function explainFile(editor: Editor, source: Source): Promise<void> {
  const { folder, path } = locationOf(editor, source);
  const { recorded, rule } = await inWorker('explainPath', folder.store, path);
  const canInclude = !recorded && folder.status.recording !== 'off';
  notify(
    'info',
    `${path || folder.name} ${recorded ? 'is recorded' : 'is left out'}: ${rule}.`,
    canInclude ? { 'Record It': command('includeFile', folder, path) } : {},
  );
}

/** Says how it then stands, since some things are never recorded. */
export async function includeFile(editor: Editor, folder: FolderContext, path: string): Promise<void> {
  includePath(folder.store, path);
  await explainFile(editor, folder.fileUri(path));
}
