import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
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
  STORE_FILES,
  withLock,
  type Store,
  type Turn,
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
const LOCK_WAIT_MS = 10 * 60_000;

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
    const started = await startOwnTurn(call, options.chat, options.message ?? args.join(' '));
    await afterRecording(call, started);
    const exit = await execute(call, args, say);
    try {
      const turn = await endOwnTurn(store, started, exit);
      if (turn)
        [endedSentence(turn), ...noteLines(stylesFor(process.stderr), await afterRecording(call, turn))].forEach(say);
      else say(`Turn ${started.id} was ended before the command was, so it may not hold all of its changes.`);
    } catch (error) {
      say(`The end of the turn was not recorded. ${printable(messageOf(error))}`);
    }
    return passOn(exit);
  },
};

/** A turn that is open in the manual chat, such as that of a run around or beside this one, must not be cut short. */
function startOwnTurn(call: Call, chat: string | undefined, prompt: string): Promise<Turn> {
  const { store } = call;
  const startIn = (chosen: string): Promise<Turn> =>
    startTurn(store, { ...manualOrigin(call, chosen, prompt), owner: identifyProcess(process.pid) });
  if (chat !== undefined) return startIn(chat);
  store.ensure();
  return withLock(store.file(STORE_FILES.runLock), LOCK_WAIT_MS, () => {
    const isTaken = readRecent(store).running.some((turn) => turn.chat === MANUAL);
    return startIn(isTaken ? `run-${process.pid}` : MANUAL);
  });
}

/** The chat may have a later turn by now. Its prompt's id tells one that is just being started. */
async function endOwnTurn(store: Store, { id, chat, promptId }: Turn, { signal }: Exit): Promise<Turn | undefined> {
  if (readRecent(store).running.some((turn) => turn.chat === chat && turn.id !== id)) return undefined;
  return endTurn(store, chat, { promptId, state: signal ? 'interrupted' : 'finished' });
}

async function execute(
  { directory }: Call,
  [program = '', ...args]: string[],
  say: (line: string) => void,
): Promise<Exit> {
  let child: ChildProcess | undefined;
  const forward = (signal: NodeJS.Signals): void => {
    // A terminal sends its keys to the command itself, and a second Ctrl+C means "quit" to most agents.
    const isKey = process.stdin.isTTY && (signal === 'SIGINT' || signal === 'SIGQUIT');
    if (!isKey) child?.kill(signal);
  };
  // Listen first: a signal between the two steps would end this process and leave the command running.
  for (const signal of SIGNALS) process.on(signal, forward);
  try {
    child = spawn(program, args, { cwd: directory, stdio: 'inherit' });
    const [code, signal] = (await once(child, 'exit')) as [number | null, NodeJS.Signals | null];
    return signal ? { code: 128 + os.constants.signals[signal], signal } : { code: code ?? 1 };
  } catch (error) {
    const isMissing = hasCode(error, 'ENOENT');
    say(
      printable(isMissing ? `There is no command "${program}".` : `"${program}" cannot be run: ${messageOf(error)}.`),
    );
    return { code: isMissing ? 127 : 126 };
  } finally {
    for (const signal of SIGNALS) process.off(signal, forward);
  }
}

function passOn({ code }: Exit): undefined {
  process.exitCode = code;
}
