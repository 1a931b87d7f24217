import { Command, CommanderError } from 'commander';
import { version } from '../../package.json';
import { hasCode, messageOf, TurnbackError } from '../checkpoints';
import { notEmpty } from './arguments';
import { Call } from './call';
import { printable, stylesFor } from './terminal';
import type { Verb } from './verb';
import { VERBS } from './verb-table';
import { hook } from './verbs/hook';

interface SharedOptions {
  C?: string;
  json?: boolean;
}

const EXIT = { failed: 1, wrongCall: 2, refused: 3 };

// A reader that has seen enough, such as `head`, is no failure. Work in progress still runs to its end.
process.stdout.on('error', (error) => {
  if (!hasCode(error, 'EPIPE')) process.exitCode = EXIT.failed;
});

const [firstWord, ...rest] = process.argv.slice(2);
if (firstWord === 'hook' && !rest.includes('--help') && !rest.includes('-h')) hook(rest).catch(() => undefined);
else program().parseAsync().catch(fail);

function program(): Command {
  const root = new Command('turnback')
    .description('Record a folder around each turn of a coding agent, and take back what it did.')
    .version(version)
    .enablePositionalOptions()
    .exitOverride()
    .configureOutput({ outputError: () => undefined })
    .addHelpText(
      'after',
      '\nEach verb has its own --help. Exit codes: 0 done, 1 failed, 2 wrong call, 3 refused with nothing changed.',
    );
  addSharedOptions(root, false);
  for (const verb of VERBS) addVerb(root, verb);
  return root;
}

function addVerb(root: Command, verb: Verb): void {
  const command = root.command(verb.usage).description(verb.summary);
  verb.options?.(command);
  addSharedOptions(command, verb.raw === true);
  command.addHelpText(
    'after',
    `\nExample${verb.examples.length > 1 ? 's' : ''}:\n${verb.examples.map((example) => `  turnback ${example}`).join('\n')}`,
  );
  command.action(async () => {
    const { C: directory, json = false } = { ...root.opts<SharedOptions>(), ...command.opts<SharedOptions>() };
    const report = await verb.run(new Call(directory, json), command.opts(), command.args);
    if (report)
      process.stdout.write(
        json ? `${JSON.stringify(report.json)}\n` : report.lines.map((line) => `${line}\n`).join(''),
      );
  });
}

function addSharedOptions(command: Command, raw: boolean): void {
  command.option('-C <dir>', 'act as if started in this directory', notEmpty);
  if (!raw) command.option('--json', 'print one JSON object');
}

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
