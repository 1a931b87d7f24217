import * as vscode from 'vscode';
import { agentName, ranInTerminal, type Branch } from '../../agents';
import { isAlive, TurnbackError, type Turn } from '../../checkpoints';
import type { Editor } from '../../views/editor';
import type { FolderContext } from '../../views/folders/folder-context';
import { notify } from '../../views/messages';
import { baseTurn } from '../../views/review/comparison';
import { identifyTerminal } from '../../views/terminals';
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

/** The terminal whose agent had the chat's latest turn, if that agent still runs and has had no other chat since. */
export async function terminalWithChat({ folder, turn }: Message): Promise<vscode.Terminal | undefined> {
  const { turns } = folder.history;
  const owner = turns.findLast(({ chat }) => chat === turn.chat)?.owner;
  const latest = owner && isAlive(owner) ? turns.findLast((other) => other.owner?.pid === owner.pid) : undefined;
  if (latest?.chat !== turn.chat) return undefined;
  for (const terminal of vscode.window.terminals)
    if (ranInTerminal(latest, await identifyTerminal(terminal))) return terminal;
  return undefined;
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
