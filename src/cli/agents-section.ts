import { agentStatuses, containerNote, type AgentStatus } from '../agents';
import type { Call } from './call';
import { printable, type Styles } from './terminal';
import type { Report } from './verb';

/** What `doctor` says of the agents. */
export async function agentsSection({ data, styles }: Call): Promise<Report> {
  const agents = await agentStatuses(data);
  const container = containerNote(data);
  const isAbsent = (agent: AgentStatus): boolean => agent.state === 'not-installed' && agent.lastEventAt === undefined;
  const absent = agents.filter(isAbsent).map(({ name }) => name);
  const lines = [
    styles.bold('Agents'),
    ...agents.filter((agent) => !isAbsent(agent)).flatMap((agent) => agentLines(styles, agent)),
    ...(absent.length > 0 ? [styles.dim(`  Not installed: ${absent.join(', ')}`)] : []),
    ...(container === undefined ? [] : [printable(container)]),
  ];
  return { json: { agents, container }, lines };
}

function agentLines(
  styles: Styles,
  { name, state, summary, connected, lastEventAt, lastFailure, fix }: AgentStatus,
): string[] {
  const when = (time: number): string => new Date(time).toLocaleString();
  const seen = lastEventAt === undefined ? (connected ? '; no event yet' : '') : `; last event ${when(lastEventAt)}`;
  return [
    `  ${name}: ${(state === 'connected' ? styles.green : styles.yellow)(summary)}${seen}`,
    ...(lastFailure ? [`    Last failure, ${when(lastFailure.at)}: ${printable(lastFailure.message)}`] : []),
    ...(fix === undefined ? [] : [`    ${printable(fix)}`]),
  ];
}
