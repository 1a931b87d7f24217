import { agentById, noteFailure } from '../../agents';
import type { DataDirectory } from '../../checkpoints';
import { faultOf, type Fault } from '../../system/faults';
import { readMemory, writeMemory } from './chat-memory';
import { ChatRecorder } from './chat-recorder';
import { noteTold } from './comments';
import { advance } from './life-cycle';
import { settle, type Delivery } from './queue';

/** Lets a queued event take effect, after those before it. Returns a failure that the person should be told of. */
export function deliver(data: DataDirectory, ticket: string): Promise<Fault | undefined> {
  return settle(data, ticket, (delivery, late) => handle(data, delivery, late));
}

async function handle(data: DataDirectory, delivery: Delivery, late: boolean): Promise<Fault | undefined> {
  const { agent, event } = delivery;
  const memory = readMemory(data, agent, event.chat);
  const before = JSON.stringify(memory);
  // A chat in a place that is never recorded, such as the home folder, hears so only once.
  const toldBefore = memory.stores.length === 0 ? memory.turn?.toldFault : undefined;
  let fault: Fault | undefined;
  try {
    const recorder = new ChatRecorder(data, memory, delivery, late);
    await advance(recorder, event);
    [fault] = recorder.faults;
    await noteTold(data, event.chat, delivery.toldComments);
  } catch (error) {
    fault = faultOf(error);
  }
  if (memory.turn && delivery.toldUntil !== undefined) memory.turn.toldUntil = delivery.toldUntil;

  if (fault) {
    noteFailure(data, agent, fault);
    // Once a turn is enough: every tool would fail the same way.
    if (!isSameFault(fault, memory.turn?.toldFault ?? toldBefore)) memory.unreportedFault = fault;
    if (memory.turn) memory.turn.toldFault = fault;
  }
  const isSeen = !late && (agentById(agent).showsAt ?? ['prompt', 'before-tool', 'stop']).includes(event.kind);
  const toReport = isSeen ? memory.unreportedFault : undefined;
  if (isSeen) delete memory.unreportedFault;

  if (JSON.stringify(memory) !== before) writeMemory(data, agent, event.chat, memory);
  return toReport;
}

/** A pause counts as the fault that began it. */
function isSameFault(fault: Fault, told: Fault | undefined): boolean {
  const root = (any?: Fault): string => JSON.stringify(any?.kind === 'paused' ? any.cause : any);
  return root(fault) === root(told);
}
