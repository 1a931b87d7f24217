import * as vscode from 'vscode';
import { count } from '../checkpoints';
import type { TurnEvent } from './folders/turn-events';
import { command, notify } from './messages';
import { turnTitle } from './text/labels';

export function toastAtTurnEnd({ folder, turn }: TurnEvent): void {
  if (turn.state === 'running' || turn.files === 0) return;
  if (!vscode.workspace.getConfiguration('turnback').get('notifyAtTurnEnd')) return;
  notify('info', `${count(turn.files, 'file')} changed: ${turnTitle(turn, 60)}`, {
    Review: command('reviewTurn', { row: 'turn', folder, turn }),
  });
}
