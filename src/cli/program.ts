import { Command } from 'commander';
import { version } from '../../package.json';
import { finishDeferredSteps, replaceOlderLauncher } from '../app';
import type { TurnbackError } from '../wording';
import { notEmpty, refuseRepeatedOptions } from './arguments';
import { Call } from './call';
import { explained } from './explain';
import { errorJson } from './json';
import type { Report, Verb } from './verb';
import { VERBS } from './verb-table';
import { hookVerb } from './verbs/hook';

export const EXIT = { failed: 1, wrongCall: 2, refused: 3 };

/** Their `--chat` may name a new chat. */
const RECORDING_VERBS = ['start', 'end', 'run'];

interface SharedOptions {
  C?: string;
  json?: boolean;
}

export function program(): Command {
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
  refuseRepeatedOptions(root);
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
    const call = new Call(directory, json);
    updateHooks(call);
    if (verb !== hookVerb) await finishDeferredSteps(call.data);
    const options = command.opts<{ chat?: string; yes?: boolean }>();
    // A script must not act on a chat that it did not name.
    if (options.chat !== undefined && !options.yes && !RECORDING_VERBS.includes(command.name()))
      options.chat = call.chatStartingWith(options.chat);
    try {
      const report = await verb.run(call, options, command.args);
      if (report) print(report, json);
    } catch (error) {
      throw explained(call, error);
    }
  });
}

function updateHooks({ data }: Call): void {
  try {
    replaceOlderLauncher(data, { bundleDirectory: __dirname, by: 'cli' });
  } catch {
    // The history must stay readable on a full disk. The next command tries again.
  }
}

function print({ json, lines, refusal }: Report, asJson: boolean): void {
  if (refusal) process.exitCode = exitCodeOf(refusal);
  const printed = asJson ? [JSON.stringify({ ...json, ...(refusal && errorJson(refusal)) })] : lines;
  process.stdout.write(printed.map((line) => `${line}\n`).join(''));
}

function addSharedOptions(command: Command, raw: boolean): void {
  command.option('-C <dir>', 'act as if started in this directory', notEmpty);
  if (!raw) command.option('--json', 'print one JSON object');
}

export function exitCodeOf(error: TurnbackError): number {
  return error.code === 'usage' ? EXIT.wrongCall : error.isRefusal ? EXIT.refused : EXIT.failed;
}
