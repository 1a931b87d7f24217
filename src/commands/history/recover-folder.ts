import { basename, isAbsolute } from 'node:path';
import * as vscode from 'vscode';
import { count, FORMAT, listStores, readHistory, restoreTo, TurnbackError } from '../../checkpoints';
import type { Editor } from '../../views/editor';
import { notify } from '../../views/messages';
import { withoutIcons } from '../../views/text/plain-text';
import { pickTurn } from '../pick-turn';
import { withCancellableProgress } from '../progress';

/** Needs no open folder. */
export async function recoverFolder({ data }: Editor): Promise<void> {
  const choices = listStores(data)
    .filter((store) => store.isRemoved && store.format <= FORMAT)
    .map((store) => ({ store, history: readHistory(store) }))
    .filter(({ history }) => history.turns.length > 0)
    .map(({ store, history }) => ({
      label: withoutIcons(basename(store.folder)),
      description: withoutIcons(`${store.folder} · ${count(history.turns.length, 'turn')}`),
      store,
      history,
    }));
  if (choices.length === 0) throw new TurnbackError('not-found', 'Turnback holds no history of a deleted folder.');
  const choice = await vscode.window.showQuickPick(choices, {
    placeHolder: 'Recover which folder?',
    matchOnDescription: true,
  });
  const turn = choice && (await pickTurn(choice.history, 'Recover it as it was before which turn?'));
  if (!choice || turn === undefined) return;
  const target = await vscode.window.showInputBox({
    title: 'Recover a Deleted Folder',
    prompt: 'A new or empty folder to write the files into.',
    value: choice.store.folder,
    validateInput: (path) => (isAbsolute(path) ? undefined : 'Give the whole path.'),
  });
  if (!target) return;
  const { files, notes } = await withCancellableProgress('Recovering the folder', (progress) =>
    restoreTo(choice.store, turn, target, progress),
  );
  const result = `Recovered ${count(files.length, 'file')} into ${target}. Ignored files and .git are not covered.`;
  notify('info', [result, ...notes.map(({ message }) => message)].join(' '), {
    'Open Folder': () => vscode.commands.executeCommand('vscode.openFolder', vscode.Uri.file(target)),
  });
}
