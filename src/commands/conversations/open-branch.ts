import * as vscode from 'vscode';
import { agentName, type Branch } from '../../agents';
import { TurnbackError, type Turn } from '../../checkpoints';
import type { Editor } from '../../views/editor';
import type { FolderContext } from '../../views/folders/folder-context';
import { notify } from '../../views/messages';
import { baseTurn } from '../../views/review/comparison';
import { comparisonOf, type Source } from '../subject';

export interface Message {
  folder: FolderContext;
  turn: Turn;
}

export function messageAt(editor: Editor, source: Source): Message {
  const comparison = comparisonOf(editor, source);
  const turn = comparison.scope.kind === 'turn' ? baseTurn(comparison) : undefined;
  if (turn?.kind !== 'turn') throw new TurnbackError('not-found', 'Choose a turn in History first.');
  return { folder: comparison.folder, turn };
}

/** The agent is the terminal's own program, so a prompt is an argument and never passes through a shell. */
export function openBranch(
  { folder, turn }: Message,
  { launch, advice, prompt }: Branch,
  role: 'Fork' | 'Rewound' | 'Original',
): void {
  void folder.reload();
  if (launch) {
    const { command: shellPath, args: shellArgs, cwd } = launch;
    vscode.window
      .createTerminal({ name: `${role} · ${agentName(turn.agent)}`, shellPath, shellArgs, cwd, isTransient: true })
      .show();
  } else if (advice) {
    notify('info', advice, { 'Copy Prompt': () => vscode.env.clipboard.writeText(prompt) });
  }
}
