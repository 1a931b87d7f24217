import * as vscode from 'vscode';
import type { Turn } from '../../checkpoints';
import type { AgentFacts } from '../agent-facts';
import { joinParts, turnName, turnOutcome } from '../text/labels';
import { fullTime } from '../text/times';
import type { TurnNode } from './history-nodes';

const LONGEST_PROMPT = 1500;

export function turnFacts(turn: Turn, agents: AgentFacts): string {
  return joinParts(turnName(turn), agents.nameOf(turn.agent), fullTime(turn.startedAt), turnOutcome(turn));
}

/** Made on hover, since a preview arrives some seconds after its turn. */
export function turnTooltip({ folder: { store }, turn }: TurnNode, agents: AgentFacts): string | vscode.MarkdownString {
  const picture = agents.previewOf(store, turn.id, 'after') ?? agents.previewOf(store, turn.id, 'before');
  const note = !picture && agents.previewNote(store);
  const text = [turnFacts(turn, agents), turn.prompt.slice(0, LONGEST_PROMPT), turn.failure, note]
    .filter(Boolean)
    .join('\n\n');
  if (!picture) return text;
  const open = `command:turnback.openPreview?${encodeURIComponent(JSON.stringify([store.id, turn.id]))}`;
  const tooltip = new vscode.MarkdownString(
    `[![Preview](${vscode.Uri.file(picture).toString()}|width=320)](${open})\n\n`,
  );
  tooltip.isTrusted = { enabledCommands: ['turnback.openPreview'] };
  return tooltip.appendText(text);
}
