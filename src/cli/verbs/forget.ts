import { forgetHistory, planForget, readHistory, type Forgettable, type Forgotten } from '../../app';
import { count, TurnbackError } from '../../wording';
import { turnRefOf } from '../arguments';
import type { Verb } from '../verb';

interface Options {
  turn?: string;
  chat?: string;
  folder?: boolean;
  yes?: boolean;
}

export const forgetVerb: Verb<Options> = {
  usage: 'forget',
  summary: "Delete a turn's, a chat's or the folder's checkpoints for good",
  examples: ['forget --turn 4', 'forget --chat manual', 'forget --folder'],
  options(command) {
    command
      .option('--turn <turn>', 'one turn, or op:N')
      .option('--chat <id>', 'every turn of a chat')
      .option('--folder', "the folder's whole history")
      .option('-y, --yes', 'do not ask first');
  },
  async run(call, options) {
    const what = targetOf(options);
    const planned = planForget(readHistory(call.store), what);
    if (!options.yes)
      await call.confirm(`Delete ${amount(planned)} of ${call.store.folder} from the history, with no undo?`);
    const forgotten = await forgetHistory({ store: call.address, what });
    return { json: forgotten, lines: [`Forgot ${amount(forgotten)}. No file in the folder was changed.`] };
  },
};

function targetOf({ turn, chat, folder }: Options): Forgettable {
  if ([turn, chat, folder].filter((given) => given !== undefined).length !== 1) {
    throw new TurnbackError('usage', 'Say what to forget, with one of --turn, --chat and --folder.');
  }
  return turn !== undefined ? { turn: turnRefOf(turn) } : chat !== undefined ? { chat } : 'folder';
}

function amount({ turns, operations }: Forgotten): string {
  if (operations.length === 0) return count(turns.length, 'turn');
  return `${turns.length > 0 ? `${count(turns.length, 'turn')} and ` : ''}${count(operations.length, 'operation')}`;
}
