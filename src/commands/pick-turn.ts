import * as vscode from 'vscode';
import { agentName } from '../agents';
import { MANUAL, TurnbackError, type Operation, type Turn, type TurnRef } from '../checkpoints';
import { joinParts, operationTitle, turnName, turnOutcome, turnTitle } from '../views/text/labels';
import { withoutIcons } from '../views/text/plain-text';
import { shortTime } from '../views/text/times';

export interface TurnChoice extends vscode.QuickPickItem {
  ref: TurnRef;
  at: number;
}

/** Newest first, with the state before each operation among the turns. */
export async function pickTurn(
  { turns, operations = [] }: { turns: Turn[]; operations?: Operation[] },
  placeHolder: string,
): Promise<TurnRef | undefined> {
  if (turns.length === 0) throw new TurnbackError('not-found', 'No turn has been recorded here yet.');
  const choices = [...turns.map(turnChoice), ...operations.map(operationChoice)].sort((a, b) => b.at - a.at);
  return (await vscode.window.showQuickPick(choices, { placeHolder, matchOnDescription: true }))?.ref;
}

export function turnChoice(turn: Turn): TurnChoice {
  const agent = turn.agent !== MANUAL && agentName(turn.agent);
  const outcome = turn.kind === 'turn' && turnOutcome(turn);
  return {
    label: withoutIcons(turnTitle(turn, 60)),
    description: withoutIcons(joinParts(turnName(turn), agent, outcome, shortTime(turn.startedAt))),
    iconPath: new vscode.ThemeIcon(turn.kind === 'checkpoint' ? 'bookmark' : 'git-commit'),
    ref: turn.id,
    at: turn.startedAt,
  };
}

function operationChoice({ id, title, at }: Operation): TurnChoice {
  return {
    label: withoutIcons(operationTitle({ title })),
    description: joinParts(`Operation ${id}`, shortTime(at)),
    iconPath: new vscode.ThemeIcon('history'),
    ref: `op:${id}`,
    at,
  };
}
