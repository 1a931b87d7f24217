import { basename } from 'node:path';
import * as vscode from 'vscode';
import { count, FORMAT, listStores, loadHistory, TurnbackError, type Store, type TurnRef } from '../../checkpoints';
import type { Editor } from '../../views/editor';
import { notify } from '../../views/messages';
import { noteText } from '../../views/text/engine-words';
import { withoutIcons } from '../../views/text/plain-text';
import { inWorker } from '../../worker';
import { askNewFolder } from '../ask-new-folder';
import { pickTurn } from '../pick-turn';
import { withCancellableProgress } from '../progress';
import { comparisonOf, rowOf, type Source } from '../subject';

const PROMPT = 'A new or empty folder to write the files into.';

/** Needs no open folder. */
export async function recoverFolder(editor: Editor, source: Source): Promise<void> {
  const row = rowOf(source);
  const store = row?.row === 'note' ? row.folder.store : await pickRemovedStore(editor);
  const turn = store && (await pickTurn(await loadHistory(store), 'Recover it as it was before which turn?'));
  if (!store || turn === undefined) return;
  const target = await askNewFolder('Recover a Deleted Folder', PROMPT, store.folder);
  if (target) await writeInto(editor, store, turn, target);
}

export async function restoreToFolder(editor: Editor, source: Source): Promise<void> {
  const { folder, scope } = comparisonOf(editor, source);
  if (!('turn' in scope)) throw new TurnbackError('not-found', 'Choose a turn in History first.');
  const target = await askNewFolder('Restore into a New Folder', PROMPT, `${folder.store.folder}-restored`);
  if (target) await writeInto(editor, folder.store, scope.turn, target);
}

async function pickRemovedStore({ data }: Editor): Promise<Store | undefined> {
  const choices = [];
  for (const store of listStores(data).filter(({ isRemoved, format }) => isRemoved && format <= FORMAT)) {
    const { length } = (await loadHistory(store)).turns;
    const description = withoutIcons(`${store.folder} · ${count(length, 'turn')}`);
    if (length > 0) choices.push({ label: withoutIcons(basename(store.folder)), description, store });
  }
  if (choices.length === 0) throw new TurnbackError('not-found', 'Turnback holds no history of a deleted folder.');
  const options = { placeHolder: 'Recover which folder?', matchOnDescription: true };
  return (await vscode.window.showQuickPick(choices, options))?.store;
}

async function writeInto({ folders }: Editor, store: Store, turn: TurnRef, target: string): Promise<void> {
  const { files, notes } = await withCancellableProgress('Writing the files', (progress) =>
    inWorker('restoreTo', store, turn, target, progress),
  );
  // It may be this window's own folder that is back.
  await folders.reload();
  const result = `Recovered ${count(files.length, 'file')} into ${target}. Ignored files and .git are not covered.`;
  notify('info', [result, ...notes.map(noteText)].join(' '), {
    'Open Folder': () =>
      vscode.commands.executeCommand('vscode.openFolder', vscode.Uri.file(target), {
        forceNewWindow: !store.isRemoved,
      }),
  });
}
