import * as vscode from 'vscode';
import { count, MANUAL, nameOf, some, type Operation, type Turn } from '../../checkpoints';
import type { AgentFacts } from '../agent-facts';
import { LARGEST_BADGE, rowUri } from '../decorations';
import { boundedList, isEmptyTurn, joinParts, operationTitle, turnOutcome, turnTitle } from '../text/labels';
import { oneLine } from '../text/plain-text';
import { fullTime, shortTime } from '../text/times';
import type { ItemFields } from '../tree-item';
import type { ChatNode, HistoryNode, TurnNode } from './history-nodes';
import { turnFacts } from './turn-tooltip';

const { Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
const PROMPT_WIDTH = 34;

export function historyItem(node: HistoryNode, agents: AgentFacts): ItemFields {
  switch (node.row) {
    case 'turn':
      return turnItem(node, agents);
    case 'chat':
      return chatItem(node, agents);
    case 'operation':
      return {
        ...operationItem(node.operation),
        id: `operation ${node.folder.store.id} ${node.operation.id}`,
        command: { command: 'turnback.reviewTurn', title: 'Review changes', arguments: [node] },
      };
    case 'rewind':
      return {
        label: node.branch.operation === undefined ? 'Chat rewound' : 'Checkpoint restored',
        description: joinParts(`before turn ${node.branch.turn}`, shortTime(node.branch.at)),
        iconPath: new vscode.ThemeIcon('history'),
        contextValue: node.branch.canRedo ? 'rewind.redo' : 'rewind',
      };
    case 'carried':
      return {
        label: turnTitle(node.turn, PROMPT_WIDTH),
        description: 'carried over',
        tooltip: turnTitle(node.turn, 500),
        iconPath: new vscode.ThemeIcon('repo-forked'),
      };
    case 'folder':
      return {
        id: listOf(node),
        label: node.folder.name,
        iconPath: new vscode.ThemeIcon('root-folder'),
        collapsibleState: Expanded,
      };
    case 'more':
      return {
        label: 'Show older',
        description: `${node.remaining} more`,
        iconPath: new vscode.ThemeIcon('ellipsis'),
        command: { command: 'turnback.showOlder', title: 'Show older', arguments: [node.list] },
      };
  }
}

/** Names the list of a row's children. */
export function listOf(node: HistoryNode | undefined): string {
  if (node?.row === 'chat') return `chat ${node.folder.store.id} ${node.chat.id}`;
  return node?.row === 'folder' ? `folder ${node.folder.store.id}` : 'top';
}

export function chatTitle({ chat }: Pick<ChatNode, 'chat'>): string {
  return chat.id === MANUAL ? 'Recorded by hand' : oneLine(chat.title) || 'Untitled chat';
}

function chatItem(node: ChatNode, agents: AgentFacts): ItemFields {
  const { chat } = node;
  const agent = chat.agent !== MANUAL && agents.nameOf(chat.agent);
  const description = joinParts(chat.archived && 'Archived', agent, count(chat.turns.length, 'turn'));
  return {
    id: listOf(node),
    label: chatTitle(node),
    description,
    tooltip: `${chatTitle(node)}\n${description}`,
    iconPath: new vscode.ThemeIcon(chat.archived ? 'archive' : 'comment-discussion'),
    collapsibleState: node.isOpen ? Expanded : Collapsed,
    contextValue: chat.turns.length === 0 ? undefined : chat.archived ? 'chat.archived' : 'chat',
    accessibilityInformation: { label: `Chat: ${chatTitle(node)}, ${description}` },
  };
}

function turnItem(node: TurnNode, agents: AgentFacts): ItemFields {
  const { folder, turn, isRewound } = node;
  const isEmpty = isEmptyTurn(turn);
  const outcome = turnOutcome(turn, { withCount: turn.files > LARGEST_BADGE });
  const facts = joinParts(isRewound && 'Rewound', turnFacts(turn, agents));
  return {
    id: `turn ${folder.store.id} ${turn.id}`,
    label: `${turn.id}. ${turnTitle(turn, PROMPT_WIDTH)}`,
    description: joinParts(isRewound && 'rewound', shortTime(turn.startedAt), outcome),
    iconPath: turnIcon(turn),
    // A narrow row loses its description, but never its badge.
    resourceUri: rowUri(String(turn.id), isRewound ? 'rewound' : isEmpty ? 'dim' : turn.files),
    contextValue: isEmpty ? 'turn.empty' : turn.kind,
    accessibilityInformation: { label: `${turnTitle(turn)}, ${facts}` },
    command: isEmpty ? undefined : { command: 'turnback.reviewTurn', title: 'Review changes', arguments: [node] },
  };
}

function turnIcon(turn: Turn): vscode.ThemeIcon {
  const icon = (id: string, color: string): vscode.ThemeIcon => new vscode.ThemeIcon(id, new vscode.ThemeColor(color));
  if (turn.kind === 'checkpoint') return new vscode.ThemeIcon('bookmark');
  if (turn.state === 'running') return icon('record', 'textLink.foreground');
  if (turn.failure) return icon('error', 'problemsErrorIcon.foreground');
  if (isEmptyTurn(turn)) return icon('circle-small', 'list.deemphasizedForeground');
  return turn.state === 'interrupted'
    ? icon('debug-pause', 'problemsWarningIcon.foreground')
    : new vscode.ThemeIcon('git-commit');
}

function operationItem(operation: Operation): ItemFields {
  const { kind, at, paths, files } = operation;
  const title = operationTitle(operation);
  const names = files > paths.length ? count(files, 'file') : some(paths.map(nameOf));
  return {
    label: title,
    description: joinParts(names, shortTime(at)),
    tooltip: `${title} · ${fullTime(at)}\n\n${boundedList(paths, 15, files)}`,
    iconPath: new vscode.ThemeIcon({ revert: 'discard', restore: 'history', undo: 'reply', redo: 'redo' }[kind]),
    contextValue: 'operation',
    accessibilityInformation: { label: `${title}, ${names}, ${fullTime(at)}` },
  };
}
