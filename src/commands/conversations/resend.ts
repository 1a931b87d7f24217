import * as vscode from 'vscode';
import type { Action, Plan } from '../../app';
import { setContext } from '../../views/context-keys';
import type { Editor } from '../../views/editor';
import { command, notify } from '../../views/messages';
import { TurnbackError } from '../../wording';
import { inWorker } from '../../worker';
import type { Source } from '../command-target';
import { amended, confirmPlan, isEmptyPlan, type PlanAnswer } from '../operations/confirm-plan';
import { runAction } from '../operations/run-action';
import { withSpinner } from '../progress';
import { openInTerminal, turnAt, type ChosenTurn } from './open-branch';

/** An input box holds one line, so a prompt is edited in an untitled editor. */
let draft: (ChosenTurn & { document: vscode.TextDocument; watcher: vscode.Disposable }) | undefined;

export async function editAndResend(editor: Editor, source: Source): Promise<void> {
  const chosen = turnAt(editor, source);
  // Markdown wraps long lines, and plain text does not.
  const document = await vscode.workspace.openTextDocument({ content: chosen.turn.prompt, language: 'markdown' });
  draft?.watcher.dispose();
  const watcher = vscode.window.onDidChangeActiveTextEditor((active) =>
    setContext('isEditingPrompt', active?.document === document),
  );
  draft = { ...chosen, document, watcher };
  await vscode.window.showTextDocument(document);
  notify('info', `Edit the prompt of turn ${chosen.turn.id}, then send it.`, { Send: command('sendPrompt') });
}

/** The editor stays open until the prompt is on its way, so that Cancel or a failure loses no text. */
export async function sendPrompt(editor: Editor): Promise<void> {
  if (!draft || draft.document.isClosed) throw new TurnbackError('not-found', 'No prompt is being edited.');
  const { document, watcher, ...chosen } = draft;
  const prompt = document.getText();
  if (prompt.trim() === '') throw new TurnbackError('not-found', 'The prompt is empty, so nothing was sent.');
  if (!(await send(editor, chosen, prompt))) return;
  draft = undefined;
  watcher.dispose();
  setContext('isEditingPrompt', false);
  const isUnchangedInFront = vscode.window.activeTextEditor?.document === document && document.getText() === prompt;
  if (isUnchangedInFront) await vscode.commands.executeCommand('workbench.action.revertAndCloseActiveEditor');
}

/** It asks about the files first, since keeping them needs no idle folder and can have no conflict. */
async function send(editor: Editor, { folder, turn }: ChosenTurn, prompt: string): Promise<boolean> {
  const dialog = { question: 'Revert files to this message?', button: 'Revert Files', canKeepFiles: true };
  let action: Action = { kind: 'rewind', turn: turn.id, prompt };
  let agreed: Plan | undefined;
  for (let answer: PlanAnswer | undefined; answer !== 'go';) {
    agreed = await withSpinner('Checking files', inWorker('planAction', { store: folder.address, action }));
    answer = agreed && !isEmptyPlan(agreed) ? await confirmPlan(action, agreed, dialog) : 'go';
    if (!answer) return false;
    action = amended(folder, action, answer);
  }
  const result = await runAction(editor, { folder, action, dialog, agreed });
  if (result?.branch) openInTerminal(folder, result.branch, 'Rewound');
  return result !== undefined;
}
