import { basename } from 'node:path';
import * as vscode from 'vscode';
import { count, FORMAT, listStores, loadHistory, type Store } from '../../checkpoints';
import type { Editor } from '../../views/editor';
import { ask, notify } from '../../views/messages';
import { joinParts } from '../../views/text/labels';
import { withoutIcons } from '../../views/text/plain-text';
import { inWorker } from '../../worker';
import { withSpinner } from '../progress';
import { pickFolder } from '../subject';
import { adoptHistory } from './adopt-history';

interface StoreChoice extends vscode.QuickPickItem {
  store?: Store;
}

const MEGABYTES = new Intl.NumberFormat('en', { style: 'unit', unit: 'megabyte', maximumFractionDigits: 1 });
const PRUNE: StoreChoice = {
  label: 'Free Space Now',
  description: 'Applies the retention settings to every folder',
  iconPath: new vscode.ThemeIcon('clear-all'),
};

/** Each folder's history with its size, to delete it or, where the folder has moved, to adopt it. */
export async function manageStorage(editor: Editor): Promise<void> {
  const choice = await vscode.window.showQuickPick(storeChoices(editor), {
    title: 'Manage Storage',
    placeHolder: 'Choose a folder to delete or adopt its history',
    matchOnDetail: true,
  });
  if (choice) await (choice.store ? manageStore(editor, choice.store) : freeSpace(editor));
}

async function storeChoices({ data }: Editor): Promise<StoreChoice[]> {
  const choices: StoreChoice[] = [];
  for (const store of listStores(data).filter(({ format }) => format <= FORMAT)) {
    const turns = count((await loadHistory(store)).turns.length, 'turn');
    const { ownBytes } = await inWorker('storeSize', store);
    choices.push({
      label: withoutIcons(basename(store.folder)),
      description: joinParts(turns, MEGABYTES.format(ownBytes / 1e6), store.isRemoved && 'folder is gone'),
      detail: withoutIcons(store.folder),
      iconPath: new vscode.ThemeIcon('folder'),
      store,
    });
  }
  return [...choices, PRUNE];
}

async function manageStore(editor: Editor, store: Store): Promise<void> {
  const turns = count((await loadHistory(store)).turns.length, 'turn');
  const deleting = `Deleting its ${turns} cannot be undone. No file in the folder is changed.`;
  const answer =
    store.isRemoved && editor.folders.all.length > 0
      ? await ask(
          `${store.folder} is gone.`,
          `If it has moved here, adopt its history. ${deleting}`,
          'Adopt',
          'Delete History',
        )
      : await ask(`Delete the history of ${store.folder}?`, deleting, 'Delete History');
  if (answer === 'Adopt') {
    const folder = await pickFolder(editor);
    if (folder) await adoptHistory(editor, folder, store);
  } else if (answer) {
    await withSpinner('Deleting the history', inWorker('forget', store, 'folder'));
    await editor.folders.reload();
  }
}

async function freeSpace({ data }: Editor): Promise<void> {
  const { turns, freedBytes, ownBytes, problems } = await withSpinner('Freeing space', inWorker('prune', data));
  const result = `Dropped ${count(turns, 'turn')} and freed ${MEGABYTES.format(freedBytes / 1e6)}. The history now takes ${MEGABYTES.format(ownBytes / 1e6)}.`;
  notify(problems.length > 0 ? 'warning' : 'info', [result, ...problems].join(' '));
}
