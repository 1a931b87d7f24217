import { AGENTS, findAgent, type AgentId, type Connection } from '../app';
import { nextStepText, TurnbackError, worded } from '../wording';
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
  const errors: TurnbackError[] = [];
  for (const id of ids) {
    try {
      done.push(await work(id));
    } catch (error) {
      errors.push(worded(error, 'terminal'));
    }
  }
  const [first] = errors;
  if (!first) return done;
  if (ids.length === 1) throw first;
  const others = done.map((connection) => [`${connection.name} is done.`, ...stepsOf(connection)].join(' '));
  const paths = errors.flatMap((error) => error.paths);
  const code = done.some(({ changed }) => changed) ? 'failed' : 'bad-config';
  throw new TurnbackError(code, [...errors.map(({ message }) => message), ...others].join(' '), paths);
}

export function connectionLines(styles: Styles, connection: Connection, state: string): string[] {
  const { name, configFile } = connection;
  return [
    `${styles.bold(name)} ${state} ${styles.dim(printable(configFile))}`,
    ...stepsOf(connection).map((step) => `  ${printable(step)}`),
  ];
}

export function connectionJson(connection: Connection): object {
  return { ...connection, nextSteps: stepsOf(connection) };
}

function stepsOf({ nextSteps }: Connection): string[] {
  return nextSteps.map((step) => nextStepText(step, 'terminal'));
}
