import * as vscode from 'vscode';
import { MANUAL, TurnbackError, type Store } from '../../checkpoints';
import type { Editor } from '../../views/editor';
import { inWorker } from '../../worker';
import { turnChoice } from '../pick-turn';
import { withSpinner } from '../progress';
import { afterRecording } from './after-recording';
import { checkTurnArguments, storeFor } from './turn-arguments';

/** Resolves to the turn's number, or to nothing if the chat had no running turn. */
export async function endTurn(editor: Editor, given?: unknown): Promise<number | undefined> {
  if (given !== undefined) {
    const args = checkTurnArguments(given);
    return endIn(editor, storeFor(editor, args), args.chat || MANUAL);
  }
  const choices = editor.folders.all.flatMap(({ store, history }) =>
    history.running.map((turn) => ({ ...turnChoice(turn), store, chat: turn.chat })),
  );
  if (choices.length === 0) throw new TurnbackError('not-found', 'No turn is running.');
  const choice =
    choices.length === 1 ? choices[0] : await vscode.window.showQuickPick(choices, { placeHolder: 'End which turn?' });
  return choice && endIn(editor, choice.store, choice.chat);
}

async function endIn(editor: Editor, store: Store, chat: string): Promise<number | undefined> {
  const turn = await withSpinner('Taking a checkpoint', inWorker('endTurn', store, chat));
  return turn && afterRecording(editor, store, turn);
}
