import * as vscode from 'vscode';
import { isAnyAgentConnected, refreshLauncher, takeContainerNote } from '../../agents';
import { messageOf } from '../../checkpoints';
import { setContext } from '../../views/context-keys';
import type { Editor } from '../../views/editor';
import type { FolderContext } from '../../views/folders/folder-context';
import { command, notify } from '../../views/messages';
import { inWorker } from '../../worker';
import { installationOf } from './installation';
import { offerCommandInTerminals } from './terminal-command';

let preparing: Promise<unknown> = Promise.resolve();

/** What a window does by itself when it opens. Nothing waits for it. */
export function getReady(editor: Editor): void {
  try {
    offerCommandInTerminals(editor.extension);
    refreshLauncher(editor.data, installationOf(editor));
  } catch (error) {
    notify('error', `Turnback's hooks may not work. ${messageOf(error)}`, { 'Check Agents': command('doctor') });
  }
  editor.extension.subscriptions.push(editor.folders.onDidOpen((folder) => prepare(editor, folder)));
  afterConnectionsChange(editor);
}

export function afterConnectionsChange(editor: Editor): void {
  const isConnected = isAnyAgentConnected(editor.data);
  setContext('isConnected', isConnected);
  const note = isConnected ? takeContainerNote(editor.data) : undefined;
  const mount = /"source=[^"]*"/.exec(note ?? '')?.[0];
  if (note) notify('warning', note, mount ? { 'Copy Mount': () => vscode.env.clipboard.writeText(mount) } : {});
  for (const folder of editor.folders.all) prepare(editor, folder);
}

/** Resolves once this window is writing to no store on its own account. */
export async function whenPrepared(): Promise<void> {
  await preparing;
}

function prepare(editor: Editor, folder: FolderContext): void {
  preparing = preparing.then(() => prepareFolder(editor, folder));
}

/** The first checkpoint is the slow one, so it is taken before the first prompt has to wait for it. */
async function prepareFolder({ data, log }: Editor, folder: FolderContext): Promise<void> {
  await folder.loaded;
  const { store, status, history } = folder;
  if (status.recording !== 'on' || status.removed) return;
  try {
    await inWorker('recoverIfIdle', store);
    if (history.running.length > 0) await inWorker('closeAbandonedTurns', store);
    // A checkpoint that succeeds would clear a failure before the person has seen it.
    else if (!status.failure && isAnyAgentConnected(data)) await inWorker('warmStore', store);
    log.info(`Ready: ${store.folder}`);
  } catch (error) {
    log.warn(`${store.folder} could not be prepared.`, error);
  }
}
