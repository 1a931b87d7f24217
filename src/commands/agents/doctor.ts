import * as vscode from 'vscode';
import { agentStatuses, type AgentStatus } from '../../app';
import type { Editor } from '../../views/editor';
import { command, notify, type Actions } from '../../views/messages';
import { joinParts } from '../../views/text/labels';
import { withoutIcons } from '../../views/text/plain-text';
import { timeAgo } from '../../views/text/times';
import { AGENT_STATES, faultText, fixText } from '../../wording';
import { askForApproval } from './codex-approval';
import { openFileAction } from './connect';
import { editorChat } from './editor-chat';

/** Each agent's state. Choosing one gives the whole story, and a button for the fix. */
export async function doctor(editor: Editor): Promise<void> {
  const choices = agentStatuses(editor.data, { editorChat: editorChat() }).then((statuses) =>
    statuses
      .sort((a, b) => Number(b.connected) - Number(a.connected) || Number(b.installed) - Number(a.installed))
      .map((status) => ({
        label: status.name,
        description: joinParts(
          AGENT_STATES[status.state],
          status.lastEventAt !== undefined && `last event ${timeAgo(status.lastEventAt)}`,
        ),
        detail:
          status.connected || status.state === 'broken-config' ? withoutIcons(advice(status)) || undefined : undefined,
        iconPath: new vscode.ThemeIcon(iconOf(status)),
        status,
      })),
  );
  const choice = await vscode.window.showQuickPick(choices, {
    title: 'Check Agents',
    placeHolder: 'Choose an agent for what to do next',
  });
  if (!choice) return;
  const { status } = choice;
  if (status.state === 'awaiting-approval') askForApproval(editor);
  else notify('info', `${status.name}: ${choice.description}. ${advice(status)}`.trim(), fixes(status));
}

function advice(status: AgentStatus): string {
  const { lastFailure } = status;
  return [
    lastFailure && `Failed ${timeAgo(lastFailure.at)}: ${faultText(lastFailure.fault, 'editor')}`,
    fixText(status, 'editor'),
  ]
    .filter(Boolean)
    .join(' ');
}

function iconOf({ state, lastFailure }: AgentStatus): string {
  if (state === 'not-installed' || state === 'not-connected') return 'circle-large-outline';
  return state === 'connected' && !lastFailure ? 'pass' : 'warning';
}

function fixes(status: AgentStatus): Actions {
  switch (status.state) {
    case 'not-installed':
    case 'not-connected':
      return { Connect: command('connect', status.id) };
    case 'needs-repair':
      return { Repair: command('connect', status.id) };
    case 'hooks-disabled':
      if (status.file !== undefined) return openFileAction(status.file);
      return { 'Open Settings': () => vscode.commands.executeCommand('workbench.action.openSettings', status.setting) };
    case 'connected':
      return status.canWiden ? { 'Update Hooks': command('connect', status.id) } : openFileAction(status.configFile);
    default:
      return openFileAction(status.configFile);
  }
}

/** Stands in for `doctor` in Restricted Mode, where no agent's program may be started. */
export function registerRestrictedDoctor(): vscode.Disposable {
  return vscode.commands.registerCommand('turnback.doctor', () =>
    notify('warning', 'This folder is in Restricted Mode, where VS Code runs no hooks, so its chat is not recorded.', {
      'Manage Workspace Trust': () => vscode.commands.executeCommand('workbench.trust.manage'),
    }),
  );
}
