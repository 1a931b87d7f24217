import { connectedAgents, disconnectAgent, removeEverything } from '../../app';
import { faultText, TurnbackError } from '../../wording';
import { agentIdsOf, connectionJson, connectionLines, forEachAgent } from '../agent-arguments';
import type { Call } from '../call';
import { printable } from '../terminal';
import type { Report, Verb } from '../verb';

export const disconnectVerb: Verb<{ removeData?: boolean; yes?: boolean }> = {
  usage: 'disconnect [agents...]',
  summary: "Take Turnback's hooks out of the agents named, or out of all",
  examples: ['disconnect gemini', 'disconnect --remove-data'],
  options(command) {
    command
      .option('--remove-data', "also delete every folder's history, and Turnback's settings")
      .option('-y, --yes', 'do not ask before deleting');
  },
  async run(call, { removeData, yes = false }, names) {
    if (removeData && names.length > 0)
      throw new TurnbackError('usage', '--remove-data disconnects every agent. Name none.');
    if (removeData) return removeAfterAsking(call, yes);
    const ids = names.length > 0 ? agentIdsOf(names) : connectedAgents(call.data);
    const agents = await forEachAgent(ids, (id) => disconnectAgent(call.data, id));
    const lines = agents.flatMap((agent) =>
      connectionLines(call.styles, agent, agent.changed ? 'is disconnected.' : 'was not connected.'),
    );
    return {
      json: { agents: agents.map(connectionJson) },
      lines: lines.length > 0 ? lines : ['No agent is connected.'],
    };
  },
};

async function removeAfterAsking(call: Call, yes: boolean): Promise<Report> {
  const { data } = call;
  if (!yes) await call.confirm(`Disconnect every agent and delete all history in ${data.path}, with no undo?`);
  const { disconnected, problems } = removeEverything({ data: data.address });
  if (problems.length > 0)
    throw new TurnbackError(
      'failed',
      `${problems.map((fault) => faultText(fault, 'terminal')).join(' ')} The rest was removed.`,
    );
  return {
    json: { disconnected, removed: data.path },
    lines: [`Removed Turnback's hooks and ${printable(data.path)}. No project was changed.`],
  };
}
