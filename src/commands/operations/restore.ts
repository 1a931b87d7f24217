import type { SpanRef } from '../../app';
import type { Editor } from '../../views/editor';
import type { FolderContext } from '../../views/folders/folder-context';
import { firstEntry } from '../../views/review/folder-scope';
import { findScope, folderInView, folderOf, type Source } from '../command-target';
import { pickTurn } from '../pick-turn';
import { runAction } from './run-action';

/** Acts on the turn in view, and asks which when no single turn is. */
export async function restore(editor: Editor, source: Source): Promise<void> {
  const folder = await folderInView(editor, source);
  if (!folder) return;
  const scope = findScope(editor, source)?.scope;
  await restoreBefore(
    editor,
    folder,
    scope && 'turn' in scope ? scope.turn : await askWhich(editor, folder),
    scope?.exact,
  );
}

/** From the palette, where nothing shows which turn is meant. */
export async function restoreAny(editor: Editor): Promise<void> {
  const folder = await folderOf(editor, undefined, ({ history }) => history.entries.length > 0);
  if (folder) await restoreBefore(editor, folder, await askWhich(editor, folder));
}

function askWhich({ folders, review: { shown } }: Editor, folder: FolderContext): Promise<SpanRef | undefined> {
  const first = shown?.folder === folder && 'turn' in shown.scope ? firstEntry(shown)?.id : undefined;
  return pickTurn(folder.history, folders.about(folder, 'Restore all files to before which turn?'), first);
}

async function restoreBefore(editor: Editor, folder: FolderContext, turn?: SpanRef, exact?: boolean): Promise<void> {
  if (turn === undefined) return;
  const dialog = { entry: firstEntry({ folder, scope: { kind: 'turn', turn } }) };
  await runAction(editor, { folder, action: { kind: 'restore', turn, exact }, dialog });
}
