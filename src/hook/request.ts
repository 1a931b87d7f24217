import { findAgent, type Agent, type AgentEvent, type EventAnswer, type HookWarning } from '../app';
import { Payload } from '../system/payload';
import { count, faultText } from '../wording';

// One call of a hook as plain data, so that it means the same in the hook's own process and in the recorder.

export interface HookRequest {
  /** Unique to this call. */
  id: string;
  /** The process that holds the agent back. */
  pid: number;
  agent?: string;
  event?: string;
  payload: string;
  env: NodeJS.ProcessEnv;
  directory: string;
}

/** Undefined for an event that means nothing. */
export function eventOf(request: HookRequest): { agent: Agent; event: AgentEvent } | undefined {
  const agent = findAgent(request.agent);
  const event = agent?.read(Payload.parse(request.payload), { event: request.event, env: request.env });
  return agent && event && { agent, event };
}

/** What the hook prints, a line each. */
export function replyLines(
  agent: Agent,
  event: AgentEvent,
  { forModel, warning, commentsLeft }: EventAnswer,
): string[] {
  const left = commentsLeft && `${count(commentsLeft, 'more comment')} did not fit, and will go with your next prompt.`;
  const forPerson = [warning && warningText(warning), left].filter(Boolean).join(' ') || undefined;
  const reply = (forModel ?? forPerson) ? agent.reply({ forModel, forPerson }, event) : [];
  return reply.map((line) => JSON.stringify(line));
}

function warningText(warning: HookWarning): string {
  return warning.kind === 'slow'
    ? `Turnback's checkpoint is taking over ${warning.seconds} s and goes on in the background. A file that changes before it is saved cannot be put back.`
    : `Turnback could not record this turn. ${faultText(warning.fault, 'terminal')} Run "turnback doctor" to check.`;
}
