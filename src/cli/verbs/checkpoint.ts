import { createCheckpoint } from '../../checkpoints';
import { afterRecording } from '../recorded';
import { turnReport } from '../reports';
import type { Verb } from '../verb';

export const checkpointVerb: Verb<{ message?: string }> = {
  usage: 'checkpoint',
  summary: 'Record the folder as it is now',
  examples: ['checkpoint -m "Tests pass"'],
  options(command) {
    command.option('-m, --message <name>', 'a name; a named checkpoint is never pruned');
  },
  async run(call, { message }) {
    const turn = await createCheckpoint(call.store, message);
    const sentence = `Checkpoint ${turn.id} taken. Come back to it with: turnback restore ${turn.id}`;
    return turnReport(call.styles, turn, sentence, await afterRecording(call, turn));
  },
};
