import * as vscode from 'vscode';
import { agentName, ranInTerminal, type Branch, type Turn } from '../../app';
import { isAlive } from '../../system/processes';
import type { Editor } from '../../views/editor';
import type { FolderContext } from '../../views/folders/folder-context';
import { notify } from '../../views/messages';
import { firstEntry } from '../../views/review/folder-scope';
import { identifyTerminal } from '../../views/terminals';
import { shortfallText, TurnbackError } from '../../wording';
import { scopeAt, type Source } from '../command-target';

export interface ChosenTurn {
  folder: FolderContext;
  turn: Turn;
}

export function turnAt(editor: Editor, source: Source): ChosenTurn {
  const viewed = scopeAt(editor, source);
  const turn = viewed.scope.kind === 'turn' ? firstEntry(viewed) : undefined;
  if (turn?.kind !== 'turn') throw new TurnbackError('not-found', 'Choose a turn in History first.');
  return { folder: viewed.folder, turn };
}

/** The terminal whose agent had the chat's latest turn, if that agent still runs and has had no other chat since. */
export async function terminalWithChat({ folder, turn }: ChosenTurn): Promise<vscode.Terminal | undefined> {
  const { turns } = folder.history;
  const owner = turns.findLast(({ chat }) => chat === turn.chat)?.owner;
  const latest = owner && isAlive(owner) ? turns.findLast((other) => other.owner?.pid === owner.pid) : undefined;
  if (latest?.chat !== turn.chat) return undefined;
  for (const terminal of vscode.window.terminals)
    if (ranInTerminal(latest, await identifyTerminal(terminal))) return terminal;
  return undefined;
}

/** The agent is the terminal's own program, so a prompt is an argument and never passes through a shell. */
export function openInTerminal(folder: FolderContext, branch: Branch, role: 'Fork' | 'Rewound' | 'Original'): void {
  const { agent, launch, prompt } = branch;
  const advice = shortfallText(branch);
  void folder.reload();
  if (launch) {
    const { command: shellPath, args: shellArgs, cwd } = launch;
    vscode.window
      .createTerminal({ name: `${role} · ${agentName(agent)}`, shellPath, shellArgs, cwd, isTransient: true })
      .show();
  } else if (advice) {
    notify('info', advice, { 'Copy Prompt': () => vscode.env.clipboard.writeText(prompt) });
  }
}
