import * as vscode from 'vscode';
import { MANUAL, uniqueName } from '../../checkpoints';
import type { Editor } from '../../views/editor';
import { inWorker } from '../../worker';
import { withSpinner } from '../progress';
import { pickFolder } from '../subject';
import { afterRecording } from './after-recording';
import { checkTurnArguments, storeFor, type TurnArguments } from './turn-arguments';

/** Resolves to the turn's number once its before checkpoint is taken. */
export async function startTurn(editor: Editor, given?: unknown): Promise<number | undefined> {
  const args = given === undefined ? await askPerson(editor) : checkTurnArguments(given);
  if (!args) return undefined;
  const store = storeFor(editor, args);
  const { chat, agent, prompt = '' } = args;
  // With an id of its own, the end of an earlier `turnback run` cannot end it.
  const origin = { chat: chat || MANUAL, agent: agent || MANUAL, prompt, promptId: uniqueName() };
  return afterRecording(editor, store, await withSpinner('Taking a checkpoint', inWorker('startTurn', store, origin)));
}

async function askPerson(editor: Editor): Promise<TurnArguments | undefined> {
  const folder = await pickFolder(editor);
  const prompt =
    folder &&
    (await vscode.window.showInputBox({ title: 'Start a Turn', placeHolder: 'What is this turn for? (optional)' }));
  return folder && prompt !== undefined ? { folder: folder.store.folder, prompt } : undefined;
}
