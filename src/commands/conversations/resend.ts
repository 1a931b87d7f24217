import * as vscode from 'vscode';
import { TurnbackError } from '../../checkpoints';
import { setContext } from '../../views/context-keys';
import type { Editor } from '../../views/editor';
import { ask, command, notify } from '../../views/messages';
import { inWorker } from '../../worker';
import { describePlan } from '../operations/confirm-plan';
import { withSpinner } from '../progress';
import type { Source } from '../subject';
import { messageAt, openBranch, type Message } from './open-branch';
import { rewindWithFiles } from './rewind';

/** An input box holds one line, so a prompt is edited in an untitled editor. */
let draft: (Message & { document: vscode.TextDocument; watcher: vscode.Disposable }) | undefined;

export async function editAndResend(editor: Editor, source: Source): Promise<void> {
  const message = messageAt(editor, source);
  // Markdown wraps long lines, and plain text does not.
  const document = await vscode.workspace.openTextDocument({ content: message.turn.prompt, language: 'markdown' });
  draft?.watcher.dispose();
  const watcher = vscode.window.onDidChangeActiveTextEditor((active) =>
    setContext('isEditingPrompt', active?.document === document),
  );
  draft = { ...message, document, watcher };
  await vscode.window.showTextDocument(document);
  notify('info', `Edit the prompt of turn ${message.turn.id}, then send it.`, { Send: command('sendPrompt') });
}

/** The editor stays open until the prompt is on its way, so that Cancel or a failure loses no text. */
export async function sendPrompt(editor: Editor): Promise<void> {
  if (!draft || draft.document.isClosed) throw new TurnbackError('not-found', 'No prompt is being edited.');
  const { document, watcher, ...message } = draft;
  const prompt = document.getText();
  if (prompt.trim() === '') throw new TurnbackError('not-found', 'The prompt is empty, so nothing was sent.');
  if (!(await send(editor, message, prompt))) return;
  draft = undefined;
  watcher.dispose();
  setContext('isEditingPrompt', false);
  const isUnchangedInFront = vscode.window.activeTextEditor?.document === document && document.getText() === prompt;
  if (isUnchangedInFront) await vscode.commands.executeCommand('workbench.action.revertAndCloseActiveEditor');
}

async function send(editor: Editor, message: Message, prompt: string): Promise<boolean> {
  const { folder, turn } = message;
  const plan = await withSpinner(
    'Checking files',
    inWorker('planOperation', folder.store, { kind: 'restore', turn: turn.id }),
  );
  const answer =
    plan.files.length === 0
      ? 'Revert Files'
      : await ask('Revert files to this message?', describePlan(plan), 'Revert Files', 'Keep Files');
  if (!answer) return false;
  if (answer === 'Revert Files') return rewindWithFiles(editor, message, { prompt });
  openBranch(
    message,
    await withSpinner('Rewinding the chat', inWorker('rewindChat', folder.store, turn.id, { prompt, keepFiles: true })),
    'Rewound',
  );
  return true;
}
