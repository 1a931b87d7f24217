import { readSettings, writeSetting } from '../../checkpoints';
import type { Editor } from '../../views/editor';
import { folderOf, type Source } from '../subject';

/** For one folder. The setting `turnback.recording` is for all. */
export async function switchRecording(editor: Editor, source: Source, on: boolean): Promise<void> {
  const folder = await folderOf(editor, source);
  if (!folder) return;
  const everywhere = readSettings(editor.data).settings.recording;
  writeSetting(editor.data, 'recording', on && everywhere ? undefined : on, folder.store);
  await folder.reload();
}
