import { CommanderError } from 'commander';
import { hasCode, messageOf, TurnbackError } from '../checkpoints';
import { program } from './program';
import { printable, stylesFor } from './terminal';
import { hook } from './verbs/hook';

const EXIT = { failed: 1, wrongCall: 2, refused: 3 };

// A reader that has seen enough, such as `head`, is no failure. Work in progress still runs to its end.
process.stdout.on('error', (error) => {
  if (!hasCode(error, 'EPIPE')) process.exitCode = EXIT.failed;
});

// The editor's terminals start this command with it. Passed on, it would break any Electron program that a turn runs.
delete process.env.ELECTRON_RUN_AS_NODE;

const [firstWord, ...rest] = process.argv.slice(2);
if (firstWord === 'hook' && !rest.includes('--help') && !rest.includes('-h')) hook(rest).catch(() => undefined);
else program().parseAsync().catch(fail);

function fail(thrown: unknown): void {
  if (thrown instanceof CommanderError && thrown.exitCode === 0) return;
  const error = asTurnbackError(thrown);
  const { code, message, paths } = error;
  process.exitCode = code === 'usage' ? EXIT.wrongCall : error.isRefusal ? EXIT.refused : EXIT.failed;
  const options = process.argv.slice(0, process.argv.includes('--') ? process.argv.indexOf('--') : undefined);
  if (options.includes('--json')) process.stdout.write(`${JSON.stringify({ error: { code, message, paths } })}\n`);
  else console.error(`${stylesFor(process.stderr).red('turnback:')} ${printable(message)}`);
}

function asTurnbackError(thrown: unknown): TurnbackError {
  if (thrown instanceof TurnbackError) return thrown;
  if (!(thrown instanceof CommanderError)) return new TurnbackError('failed', messageOf(thrown));
  if (thrown.code === 'commander.help') return new TurnbackError('usage', 'Name a verb.');
  const problem = thrown.message
    .replace(/^error: /, '')
    .replace(/\n\(Did/, ' (Did')
    .replace(/\.$/, '');
  return new TurnbackError('usage', `${problem}. See --help.`);
}
