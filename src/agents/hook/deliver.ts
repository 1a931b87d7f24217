import { messageOf, type DataDirectory } from '../../checkpoints';
import { noteFailure } from '../activity';
import { agentById } from '../agent-table';
import { readMemory, writeMemory } from './chat-memory';
import { ChatRecorder } from './chat-recorder';
import { advance } from './life-cycle';
import { settle, type Delivery } from './queue';

/** Lets a queued event take effect, after those before it. Returns what the person should be told, if anything. */
export function deliver(data: DataDirectory, ticket: string, bundleDirectory: string): Promise<string | undefined> {
  return settle(data, ticket, (delivery, late) => handle(data, delivery, late, bundleDirectory));
}

export function failureWarning(problem: string): string {
  return `Turnback could not record this turn. ${problem} Run "turnback doctor" to check.`;
}

async function handle(
  data: DataDirectory,
  delivery: Delivery,
  late: boolean,
  bundleDirectory: string,
): Promise<string | undefined> {
  const { agent, event } = delivery;
  const memory = readMemory(data, agent, event.chat);
  const before = JSON.stringify(memory);
  // A chat in a place that is never recorded, such as the home folder, hears so only once.
  const toldBefore = memory.stores.length === 0 ? memory.turn?.warning : undefined;
  const problems: string[] = [];
  try {
    const recorder = new ChatRecorder(data, memory, delivery, late, bundleDirectory);
    await advance(recorder, event);
    problems.push(...recorder.problems);
  } catch (error) {
    problems.push(messageOf(error));
  }
  if (memory.turn && delivery.toldUntil !== undefined) memory.turn.toldUntil = delivery.toldUntil;

  const [problem] = problems;
  if (problem !== undefined) noteFailure(data, agent, problem);
  // Once a turn is enough: every tool would fail the same way.
  if (problem !== undefined && problem !== (memory.turn?.warning ?? toldBefore))
    memory.unreported = failureWarning(problem);
  if (problem !== undefined && memory.turn) memory.turn.warning = problem;
  const isSeen = !late && (agentById(agent).showsAt ?? ['prompt', 'before-tool', 'stop']).includes(event.kind);
  const warning = isSeen ? memory.unreported : undefined;
  if (isSeen) delete memory.unreported;

  if (JSON.stringify(memory) !== before) writeMemory(data, agent, event.chat, memory);
  return warning;
}
