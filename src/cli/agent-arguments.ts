import { AGENTS, findAgent, type AgentId, type Connection } from '../agents';
import { messageOf, TurnbackError } from '../checkpoints';
import { printable, type Styles } from './terminal';

export const AGENT_IDS = AGENTS.map(({ id }) => id).join(', ');

export function agentIdsOf(names: string[]): AgentId[] {
  const ids = names.map((name) => {
    const agent = findAgent(name.toLowerCase());
    if (agent) return agent.id;
    throw new TurnbackError(
      'usage',
      `Turnback has no hooks for "${name}". It has them for ${AGENT_IDS}. Record any other with turnback run.`,
    );
  });
  return [...new Set(ids)];
}

/** One agent's broken settings do not stop the others. The failure comes last, and says what was done. */
export async function forEachAgent(
  ids: AgentId[],
  work: (id: AgentId) => Promise<Connection> | Connection,
): Promise<Connection[]> {
  const done: Connection[] = [];
  const errors: unknown[] = [];
  for (const id of ids) {
    try {
      done.push(await work(id));
    } catch (error) {
      errors.push(error);
    }
  }
  if (errors.length === 0) return done;
  if (ids.length === 1) throw errors[0];
  const others = done.map(({ name, nextSteps }) => [`${name} is done.`, ...nextSteps].join(' '));
  const paths = errors.flatMap((error) => (error instanceof TurnbackError ? error.paths : []));
  const code = done.some(({ changed }) => changed) ? 'failed' : 'bad-config';
  throw new TurnbackError(code, [...errors.map(messageOf), ...others].join(' '), paths);
}

export function connectionLines(styles: Styles, { name, configFile, nextSteps }: Connection, state: string): string[] {
  return [
    `${styles.bold(name)} ${state} ${styles.dim(printable(configFile))}`,
    ...nextSteps.map((step) => `  ${printable(step)}`),
  ];
}
