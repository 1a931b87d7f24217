import * as vscode from 'vscode';
import { agentName, MANUAL, timeOf, type LogEntry, type Operation, type SpanRef } from '../app';
import { joinParts, operationTitle, turnName, turnOutcome, turnTitle } from '../views/text/labels';
import { withoutIcons } from '../views/text/plain-text';
import { shortTime } from '../views/text/times';
import { TurnbackError } from '../wording';

export interface TurnChoice extends vscode.QuickPickItem {
  ref: SpanRef;
  at: number;
}

/** Newest first after the `shown` turn, with the state before each operation among the turns. */
export async function pickTurn(
  { entries, operations = [] }: { entries: LogEntry[]; operations?: Operation[] },
  placeHolder: string,
  shown?: number,
): Promise<SpanRef | undefined> {
  if (entries.length === 0) throw new TurnbackError('not-found', 'No turn has been recorded here yet.');
  const choices = [...entries.map(turnChoice), ...operations.map(operationChoice)].sort((a, b) => b.at - a.at);
  const first = choices
    .filter(({ ref }) => ref === shown)
    .map((choice) => ({ ...choice, detail: 'Shown in Turn Changes' }));
  const items = [...first, ...choices.filter(({ ref }) => ref !== shown)];
  return (await vscode.window.showQuickPick(items, { placeHolder, matchOnDescription: true }))?.ref;
}

export function turnChoice(turn: LogEntry): TurnChoice {
  const agent = turn.kind === 'turn' && turn.agent !== MANUAL && agentName(turn.agent);
  const outcome = turn.kind === 'turn' && turnOutcome(turn);
  return {
    label: withoutIcons(turnTitle(turn, 60)),
    description: withoutIcons(joinParts(turnName(turn), agent, outcome, shortTime(timeOf(turn)))),
    iconPath: new vscode.ThemeIcon(turn.kind === 'checkpoint' ? 'bookmark' : 'git-commit'),
    ref: turn.id,
    at: timeOf(turn),
  };
}

function operationChoice(operation: Operation): TurnChoice {
  const { id, at } = operation;
  return {
    label: withoutIcons(operationTitle(operation)),
    description: joinParts(`Operation ${id}`, shortTime(at)),
    iconPath: new vscode.ThemeIcon('history'),
    ref: `op:${id}`,
    at,
  };
}
