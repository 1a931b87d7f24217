import { BACKGROUND_TASKS, capturePreview, DataDirectory, deliver, storeById, type Side } from '../../app';
import { runHook } from '../../hook/run-hook';
import type { Verb } from '../verb';

export const hookVerb: Verb = {
  usage: 'hook <agent> [event]',
  summary: "Read one of an agent's events on standard input; connect installs the calls",
  examples: ['hook claude < event.json', 'hook copilot agentStop < event.json'],
  raw: true,
  options: (command) => command.allowExcessArguments().allowUnknownOption(),
  async run(call, _, args) {
    try {
      process.chdir(call.directory);
    } catch {
      // The turn may have removed the folder, and its end still has to be recorded.
    }
    await hook(args);
    return undefined;
  },
};

/** Takes its arguments unchecked: exit code 2, for a wrong call, would block the agent. */
export async function hook(args: string[]): Promise<void> {
  const [job, subject = '', turn, side] = args;
  if (job === BACKGROUND_TASKS.finish) await deliver(new DataDirectory(), subject, { isOverdue: true });
  else if (job === BACKGROUND_TASKS.preview) await preview(subject, Number(turn), side === 'before' ? side : 'after');
  else await runHook(args);
}

async function preview(storeId: string, turn: number, side: Side): Promise<void> {
  const store = storeById(new DataDirectory(), storeId);
  if (store) await capturePreview(store, turn, side);
}
