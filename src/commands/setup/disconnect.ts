import * as vscode from 'vscode';
import { agentStatuses, disconnectAgent } from '../../agents';
import { TurnbackError } from '../../checkpoints';
import type { Editor } from '../../views/editor';
import { notify } from '../../views/messages';
import { withoutIcons } from '../../views/text/plain-text';
import { afterConnectionsChange } from './readiness';

export async function disconnect(editor: Editor): Promise<void> {
  const choices = (await agentStatuses(editor.data, { quick: true }))
    .filter(({ connected }) => connected)
    .map(({ id, name, configFile }) => ({ label: name, description: withoutIcons(configFile), id }));
  if (choices.length === 0) throw new TurnbackError('not-found', 'No agent is connected.');
  const chosen = await vscode.window.showQuickPick(choices, { title: 'Disconnect Agents', canPickMany: true });
  for (const { id } of chosen ?? []) {
    const { name, nextSteps } = disconnectAgent(editor.data, id);
    notify('info', [`${name} is disconnected, and its history is kept.`, ...nextSteps].join(' '));
    afterConnectionsChange(editor);
  }
}
