// Codex runs a hook only once the person has approved it in Codex itself.
import * as vscode from 'vscode';
import { agentStatuses, findAgentCommand } from '../../agents';
import type { Editor } from '../../views/editor';
import { command, notify, type Actions } from '../../views/messages';
import { withSpinner } from '../progress';

const STEPS = 'In Codex, choose "Review hooks" or type /hooks, and trust those that name .turnback-hook.';

export const AWAITS_APPROVAL = `Codex records nothing until you approve Turnback's hooks. ${STEPS}`;

export function askForApproval({ data }: Editor): void {
  const open: Actions = findAgentCommand(data, 'codex') === undefined ? {} : { 'Open Codex': command('openCodex') };
  notify('warning', AWAITS_APPROVAL, { ...open, 'Check Approval': command('checkCodexApproval') });
}

export function openCodex({ data, folders }: Editor): void {
  const shellPath = findAgentCommand(data, 'codex');
  // In the panel, notifications would cover its list of hooks.
  const location = vscode.TerminalLocation.Editor;
  vscode.window
    .createTerminal({ name: 'Codex', shellPath, cwd: folders.all[0]?.uri, isTransient: true, location })
    .show();
  // The click has closed the notification that held the steps.
  notify('info', STEPS, { 'Check Approval': command('checkCodexApproval') });
}

export async function checkCodexApproval(editor: Editor): Promise<void> {
  const codex = (await withSpinner('Asking Codex', agentStatuses(editor.data))).find(({ id }) => id === 'codex');
  if (codex?.state === 'awaiting-approval') askForApproval(editor);
  else if (codex?.state === 'connected' || codex?.state === 'awaiting-restart')
    notify('info', 'The hooks are approved. Restart any Codex that was open before they were.');
  else notify('warning', `Codex: ${codex?.summary ?? 'not connected'}.`, { 'Check Agents': command('doctor') });
}
