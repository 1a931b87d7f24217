import { spawn } from 'node:child_process';
import os from 'node:os';
import {
  endTurn,
  folderStatus,
  hasCode,
  identifyProcess,
  MANUAL,
  messageOf,
  readRecent,
  startTurn,
} from '../../checkpoints';
import { notEmpty } from '../arguments';
import type { Call } from '../call';
import { afterRecording, manualOrigin } from '../recorded';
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
    // A turn that is open already, such as that of a run around this one, must not be cut short.
    const isTaken = readRecent(store).running.some((turn) => turn.chat === MANUAL);
    const chat = options.chat ?? (isTaken ? `run-${process.pid}` : MANUAL);
    const origin = {
      ...manualOrigin(call, chat, options.message ?? args.join(' ')),
      owner: identifyProcess(process.pid),
    };
    await afterRecording(call, await startTurn(store, origin));
    const exit = await execute(call, args, say);
    try {
      const turn = await endTurn(store, chat, { state: exit.signal ? 'interrupted' : 'finished' });
      if (turn)
        [endedSentence(turn), ...noteLines(stylesFor(process.stderr), await afterRecording(call, turn))].forEach(say);
    } catch (error) {
      say(`The end of the turn was not recorded. ${printable(messageOf(error))}`);
    }
    return passOn(exit);
  },
};

function execute({ directory }: Call, [program = '', ...args]: string[], say: (line: string) => void): Promise<Exit> {
  return new Promise((resolve) => {
    // Listen first: a signal between the two steps would end this process and leave the command running.
    for (const signal of SIGNALS) {
      // A terminal sends its keys to the command itself, and a second Ctrl+C means "quit" to most agents.
      const isKey = process.stdin.isTTY && (signal === 'SIGINT' || signal === 'SIGQUIT');
      process.on(signal, () => isKey || child.kill(signal));
    }
    const child = spawn(program, args, { cwd: directory, stdio: 'inherit' });
    child.on('error', (error) => {
      const isMissing = hasCode(error, 'ENOENT');
      say(printable(isMissing ? `There is no command "${program}".` : `"${program}" cannot be run: ${error.message}.`));
      resolve({ code: isMissing ? 127 : 126 });
    });
    child.on('exit', (code, signal) =>
      resolve(signal ? { code: 128 + os.constants.signals[signal], signal } : { code: code ?? 1 }),
    );
  });
}

function passOn({ code }: Exit): undefined {
  process.exitCode = code;
}
