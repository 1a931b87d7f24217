import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import os from 'node:os';
import path from 'node:path';
import { currentTerminal, endCommandTurn, folderStatus, startCommandTurn } from '../../app';
import { hasCode } from '../../system/faults';
import { findProgram } from '../../system/find-program';
import { withoutShell } from '../../system/programs';
import { asStarted } from '../../system/users';
import { worded } from '../../wording';
import { notEmpty } from '../arguments';
import type { Call } from '../call';
import { endedSentence, noteLines } from '../reports';
import { printable, stylesFor } from '../terminal';
import type { Verb } from '../verb';

interface Exit {
  code: number;
  signal?: NodeJS.Signals;
}

const SIGNALS: NodeJS.Signals[] = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'];
export const runVerb: Verb<{ chat?: string; message?: string }> = {
  usage: 'run <command...>',
  summary: 'Record a command as one turn, and pass on its exit code',
  examples: ['run -- aider --message "Add a test"', 'run -m "Apply the codemod" -- npx jscodeshift -t rename.js src'],
  raw: true,
  options(command) {
    command
      .option('-m, --message <text>', "the turn's prompt (the default is the command)")
      .option('--chat <id>', 'the chat that it belongs to', notEmpty)
      .passThroughOptions();
  },
  async run(call, options, args) {
    const { store } = call;
    const say = (line: string): void => console.error(`${stylesFor(process.stderr).dim('turnback:')} ${line}`);
    const status = folderStatus(store);
    if (status.recording === 'off') {
      noteLines(stylesFor(process.stderr), status.notes).forEach(say);
      return passOn(await execute(call, args, say));
    }
    const { address } = call;
    const origin = {
      chat: options.chat,
      prompt: options.message ?? args.join(' '),
      terminal: currentTerminal(call.data.env),
    };
    const { entry: started } = await startCommandTurn({ store: address, ...origin });
    const exit = await execute(call, args, say);
    try {
      const ended = await endCommandTurn({ store: address, turn: started, interrupted: exit.signal !== undefined });
      if (ended) [endedSentence(ended.entry), ...noteLines(stylesFor(process.stderr), ended.notes)].forEach(say);
      else say(`Turn ${started.id} was ended before the command was, so it may not hold all of its changes.`);
    } catch (error) {
      say(`The end of the turn was not recorded. ${printable(worded(error, 'terminal').message)}`);
    }
    return passOn(exit);
  },
};

async function execute(
  { directory, data }: Call,
  [program = '', ...args]: string[],
  say: (line: string) => void,
): Promise<Exit> {
  const command = path.basename(program) === program ? findProgram(data.env, [program]) : program;
  const missing = (): Exit => {
    say(printable(`There is no command "${program}".`));
    return { code: 127 };
  };
  if (command === undefined) return missing();
  let child: ChildProcess | undefined;
  const forward = (signal: NodeJS.Signals): void => {
    // A terminal sends its keys to the command itself, and a second Ctrl+C means "quit" to most agents.
    const isKey = process.stdin.isTTY && (signal === 'SIGINT' || signal === 'SIGQUIT');
    if (!isKey) child?.kill(signal);
  };
  // Listen first: a signal between the two steps would end this process and leave the command running.
  for (const signal of SIGNALS) process.on(signal, forward);
  try {
    const launch = withoutShell({ command, args, cwd: directory }, data.env);
    child = asStarted(() => spawn(launch.command, launch.args, { cwd: directory, stdio: 'inherit' }));
    const [code, signal] = (await once(child, 'exit')) as [number | null, NodeJS.Signals | null];
    return signal ? { code: 128 + os.constants.signals[signal], signal } : { code: code ?? 1 };
  } catch (error) {
    if (hasCode(error, 'ENOENT')) return missing();
    say(printable(`"${program}" cannot be run: ${worded(error, 'terminal').message}.`));
    return { code: 126 };
  } finally {
    for (const signal of SIGNALS) process.off(signal, forward);
  }
}

function passOn({ code }: Exit): undefined {
  process.exitCode = code;
}
