import * as vscode from 'vscode';
import { AGENTS, agentStatuses, APPROVAL_STEPS, connectAgent, type AgentId, type Connection } from '../../agents';
import { hasCode, messageOf, TurnbackError } from '../../checkpoints';
import type { Editor } from '../../views/editor';
import { notify, type Actions } from '../../views/messages';
import { withoutIcons } from '../../views/text/plain-text';
import { withSpinner } from '../progress';
import { askForApproval } from './codex-approval';
import { installationOf } from './installation';
import { afterConnectionsChange } from './readiness';

/** Naming an agent, as the welcome view's button does, is a yes to changing its settings. */
export async function connect(editor: Editor, named?: unknown): Promise<void> {
  const ids = typeof named === 'string' ? [idOf(named)] : await pickAgents(editor);
  const connections: Connection[] = [];
  for (const id of ids) {
    try {
      connections.push(await withSpinner('Connecting', connectAgent(editor.data, id, installationOf(editor))));
    } catch (error) {
      // One agent's broken settings must not keep the others from being connected.
      const file = error instanceof TurnbackError && hasCode(error, 'bad-config') ? error.paths[0] : undefined;
      notify('error', messageOf(error), file ? openFileAction(file) : {});
    }
  }
  if (connections.length === 0) return;
  // The editor shows only three notifications at once, and would hide the step that matters.
  const names = new Intl.ListFormat('en').format(connections.map(({ name }) => name));
  const result = `${names} ${connections.length === 1 ? 'is' : 'are'} connected.`;
  const steps = connections.flatMap(({ nextSteps }) => nextSteps);
  notify('info', [result, ...steps.filter((step) => step !== APPROVAL_STEPS)].join(' '));
  if (steps.includes(APPROVAL_STEPS)) askForApproval(editor);
  afterConnectionsChange(editor);
}

export function openFileAction(file: string): Actions {
  return { 'Open Its Settings': () => vscode.commands.executeCommand('vscode.open', vscode.Uri.file(file)) };
}

function idOf(name: string): AgentId {
  const agent = AGENTS.find(({ id }) => id === name);
  if (!agent)
    throw new TurnbackError(
      'usage',
      `There is no agent "${name}". Name one of ${AGENTS.map(({ id }) => id).join(', ')}.`,
    );
  return agent.id;
}

async function pickAgents({ data }: Editor): Promise<AgentId[]> {
  const statuses = await agentStatuses(data, { quick: true });
  const choices = statuses
    .sort((a, b) => Number(b.installed) - Number(a.installed))
    .map(({ id, name, summary, configFile, installed, connected }) => ({
      label: name,
      description: summary,
      detail: withoutIcons(configFile),
      picked: installed && !connected,
      id,
    }));
  const chosen = await vscode.window.showQuickPick(choices, {
    title: 'Connect Agents',
    placeHolder: 'Turnback adds its hooks to the file under each name',
    canPickMany: true,
  });
  return chosen?.map(({ id }) => id) ?? [];
}
