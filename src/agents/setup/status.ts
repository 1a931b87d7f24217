import { messageOf, type DataDirectory } from '../../checkpoints';
import { lastEventAt, lastFailure, type HookFailure } from '../activity';
import type { Agent, AgentId } from '../agent';
import { AGENTS } from '../agent-table';
import { connectedText, readAgentSettings, settingsPath, type AgentSettings } from './agent-settings';
import { APPROVAL_STEPS, awaitsApproval } from './codex-approval';
import { readConnection } from './connections';
import { isInstalled } from './discovery';
import { valueAt } from './json-edits';
import { launcherFailure, launcherProblem } from './launcher';

const SUMMARIES = {
  'not-installed': 'not installed',
  'not-connected': 'installed, not connected',
  'broken-config': 'its settings cannot be used',
  'needs-repair': 'connected, needs repair',
  'hooks-disabled': 'connected, but its hooks are switched off',
  'awaiting-approval': 'connected, awaiting approval',
  'awaiting-restart': 'connected, awaiting restart',
  connected: 'connected',
};

export interface AgentStatus {
  id: AgentId;
  name: string;
  installed: boolean;
  connected: boolean;
  configFile: string;
  state: keyof typeof SUMMARIES;
  summary: string;
  lastEventAt?: number;
  lastFailure?: HookFailure;
  fix?: string;
}

type Finding = Pick<AgentStatus, 'state' | 'fix'>;

/** `quick` starts no agent, and so cannot tell its version, or ask Codex about approval. */
export function agentStatuses(data: DataDirectory, { quick = false } = {}): Promise<AgentStatus[]> {
  return Promise.all(AGENTS.map((agent) => statusOf(data, agent, quick)));
}

export function offSwitchAdvice({ config }: Agent, { file, text = '' }: AgentSettings): string | undefined {
  const offSwitch = config.format === 'plugin' ? undefined : config.offSwitch;
  if (!offSwitch || valueAt(text, offSwitch.path) !== offSwitch.value) return undefined;
  return `"${offSwitch.path.join('.')}" in ${file} switches all hooks off. Remove it to have turns recorded.`;
}

async function statusOf(data: DataDirectory, agent: Agent, quick: boolean): Promise<AgentStatus> {
  const { id, name } = agent;
  const configFile = settingsPath(data, agent);
  const installed = isInstalled(data, agent);
  let connected = false;
  let finding: Finding = installed
    ? { state: 'not-connected', fix: `Run: turnback connect ${id}` }
    : { state: 'not-installed' };
  try {
    const settings = readAgentSettings(agent, configFile);
    ({ connected } = settings);
    if (connected) finding = await checkConnection(data, agent, settings, quick);
  } catch (error) {
    finding = { state: 'broken-config', fix: messageOf(error) };
  }
  const failures = [lastFailure(data, id) ?? [], (connected ? launcherFailure(data) : undefined) ?? []].flat();
  return {
    id,
    name,
    installed,
    connected,
    configFile,
    ...finding,
    summary: SUMMARIES[finding.state],
    lastEventAt: lastEventAt(data, id),
    lastFailure: failures.sort((a, b) => b.at - a.at)[0],
  };
}

async function checkConnection(
  data: DataDirectory,
  agent: Agent,
  settings: AgentSettings,
  quick: boolean,
): Promise<Finding> {
  const seenAt = lastEventAt(data, agent.id) ?? 0;
  const isCurrent = (await connectedText(data, agent, settings, !quick)) === settings.text;
  const lacksNode = (launcherFailure(data)?.at ?? 0) > seenAt ? 'the launcher found no Node.js' : undefined;
  const problem = launcherProblem(data) ?? lacksNode ?? (isCurrent ? undefined : 'its hooks are out of date');
  if (problem) return { state: 'needs-repair', fix: `Run "turnback connect ${agent.id}": ${problem}.` };
  const offSwitch = offSwitchAdvice(agent, settings);
  if (offSwitch) return { state: 'hooks-disabled', fix: offSwitch };
  const isSilent = seenAt <= (readConnection(data, agent.id)?.at ?? 0);
  if (agent.id === 'codex' && ((quick ? undefined : await awaitsApproval(data)) ?? isSilent)) {
    return { state: 'awaiting-approval', fix: APPROVAL_STEPS };
  }
  if (isSilent && agent.restart) return { state: 'awaiting-restart', fix: `${agent.restart} Then send it a prompt.` };
  return { state: 'connected' };
}
