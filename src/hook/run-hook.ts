import fs from 'node:fs';
import {
  actAsOwner,
  DataDirectory,
  handleEvent,
  isLauncherDirectory,
  isOfferId,
  RECORDER_WAIT_MS,
  removeOffer,
  takeAnswer,
  type EventAnswer,
} from '../app';
import { isObject, realPathOf, uniqueName } from '../system/files';
import { Payload } from '../system/payload';
import { decodeText } from '../system/text';
import { askRecorder, keepRecorderRunning, markSilent } from './recorder-client';
import { eventOf, replyLines, type HookRequest } from './request';

const INPUT_WAIT_MS = 5000;

/** The launcher's script has offered the event to the recorder, which declined it or else gave no answer in time. */
interface ShellOffer {
  id: string;
  isDeclined: boolean;
}

/** Handles the event on standard input, and exits with 0 whatever happens. */
export async function runHook([agent, event]: (string | undefined)[]): Promise<never> {
  process.on('uncaughtException', () => process.exit(0));
  try {
    actAsOwner(new DataDirectory());
    const offer = takeShellOffer();
    const call = { id: offer?.id ?? uniqueName(), pid: process.pid, agent, event, env: process.env };
    await answer({ ...call, directory: realPathOf('.'), payload: await readInput() }, offer);
  } catch {
    // Nobody is left to tell: the agent has closed the pipe.
  }
  return process.exit(0);
}

async function answer(request: HookRequest, offer?: ShellOffer): Promise<void> {
  const { id, pid } = request;
  const hook = { data: new DataDirectory(), id, pid, startedAt: Math.floor(Date.now() - process.uptime() * 1000) };
  const { data } = hook;
  const found = eventOf(request);
  if (!found) {
    if (offer) removeOffer(data, id);
    return;
  }
  const { agent, event } = found;

  const isLauncher = isLauncherDirectory(data, __dirname);
  const asked = isLauncher && !offer ? askRecorder(data, request) : undefined;
  const lines = await asked;
  if (lines) {
    takeAnswer(data, id);
    finishWith(lines);
  }

  const waitedMs = offer && !offer.isDeclined ? RECORDER_WAIT_MS : 0;
  if (waitedMs > 0) markSilent(data);
  // An agent that gives a hook little time is about to end.
  const recorder = isLauncher && !agent.timeCaps?.[event.kind] ? keepRecorderRunning(data) : undefined;
  const finish = (said: EventAnswer): never => finishWith(replyLines(agent, event, said));
  const options = { wasOffered: (offer ?? asked) !== undefined, calledAt: hook.startedAt - waitedMs, finish };
  const [said] = await Promise.all([handleEvent(agent, event, hook, options), recorder]);
  finish(said);
}

/** No program that the hook starts may inherit it. */
function takeShellOffer(): ShellOffer | undefined {
  const [id = '', reply] = process.env.TURNBACK_OFFER?.split(' ') ?? [];
  delete process.env.TURNBACK_OFFER;
  return isOfferId(id) ? { id, isDeclined: reply !== undefined } : undefined;
}

function finishWith(lines: string[]): never {
  try {
    for (const line of lines) fs.writeSync(1, `${line}\n`);
  } catch {
    // The agent has closed the pipe.
  }
  return process.exit(0);
}

/** All of standard input. A caller that never closes it gets a few seconds. */
function readInput(): Promise<string> {
  return new Promise((resolve) => {
    const chunks: Buffer[] = [];
    // PowerShell puts a byte-order mark before what it pipes.
    const finish = (): void => resolve(decodeText(Buffer.concat(chunks)));
    setTimeout(finish, INPUT_WAIT_MS);
    process.stdin
      .on('data', (chunk: Buffer) => {
        // Most events come in one piece, and closing the stream takes Node.js 2 ms.
        if (chunks.push(chunk) === 1 && isObject(Payload.parse(decodeText(chunk)).value)) finish();
      })
      .on('end', finish)
      .on('error', finish);
  });
}
