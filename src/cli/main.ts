import { CommanderError } from 'commander';
import { actAsOwner, DataDirectory } from '../app';
import { hasCode } from '../system/faults';
import { TurnbackError, worded } from '../wording';
import { completionLines } from './completion/complete';
import { errorJson } from './json';
import { EXIT, exitCodeOf, program } from './program';
import { printable, stylesFor } from './terminal';
import { hook } from './verbs/hook';

// A reader that has seen enough, such as `head`, is no failure. Work in progress still runs to its end.
process.stdout.on('error', (error) => {
  if (!hasCode(error, 'EPIPE')) process.exitCode = EXIT.failed;
});

// The editor's terminals start this command with it. Passed on, it would break any Electron program that a turn runs.
delete process.env.ELECTRON_RUN_AS_NODE;

const words = process.argv.slice(2);
const verbAt = words.findIndex((word, i) => !word.startsWith('-') && words[i - 1] !== '-C');
actAsOwner(new DataDirectory(), { mayReturn: words[verbAt] === 'run' });
if (words[0] === '__complete') console.log(completionLines(program(), words.slice(1)).join('\n'));
else if (words[verbAt] !== 'hook') program(words[0]).parseAsync().catch(fail);
else {
  // A hook exits 0 however it was called: an agent takes 2 as an order to stop.
  const isPlain = verbAt === 0 && !words.includes('--help') && !words.includes('-h');
  (isPlain ? hook(words.slice(1)) : program().parseAsync()).catch(() => undefined);
}

function fail(thrown: unknown): void {
  if (thrown instanceof CommanderError && thrown.exitCode === 0) return;
  const error = asTurnbackError(thrown);
  process.exitCode = exitCodeOf(error);
  const options = process.argv.slice(0, process.argv.includes('--') ? process.argv.indexOf('--') : undefined);
  if (options.includes('--json')) process.stdout.write(`${JSON.stringify(errorJson(error))}\n`);
  else console.error(`${stylesFor(process.stderr).red('turnback:')} ${printable(error.message)}`);
}

function asTurnbackError(thrown: unknown): TurnbackError {
  if (!(thrown instanceof CommanderError)) return worded(thrown, 'terminal');
  if (thrown.code === 'commander.help') return new TurnbackError('usage', 'Name a verb.');
  const problem = thrown.message
    .replace(/^error: /, '')
    .replace(/\n\(Did/, ' (Did')
    .replace(/\.$/, '');
  return new TurnbackError('usage', `${problem}. See --help.`);
}
