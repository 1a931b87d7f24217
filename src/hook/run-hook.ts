import fs from 'node:fs';
import { actAsOwner, DataDirectory, findAgent, handleEvent, type HookWarning } from '../app';
import { Payload } from '../system/payload';
import { decodeText } from '../system/text';
import { count, faultText } from '../wording';

const INPUT_WAIT_MS = 5000;

/** Handles the event on standard input, and exits with 0 whatever happens. */
export async function runHook([agentId, eventName]: (string | undefined)[]): Promise<never> {
  process.on('uncaughtException', () => process.exit(0));
  try {
    actAsOwner(new DataDirectory());
    const agent = findAgent(agentId);
    const event = agent?.read(Payload.parse(await readInput()), { event: eventName, env: process.env });
    if (agent && event) {
      const { forModel, warning, commentsLeft } = await handleEvent(agent, event);
      const left =
        commentsLeft && `${count(commentsLeft, 'more comment')} did not fit, and will go with your next prompt.`;
      const forPerson = [warning && warningText(warning), left].filter(Boolean).join(' ') || undefined;
      const reply = (forModel ?? forPerson) ? agent.reply({ forModel, forPerson }, event) : [];
      for (const line of reply) fs.writeSync(1, `${JSON.stringify(line)}\n`);
    }
  } catch {
    // Nobody is left to tell: the agent has closed the pipe.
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
      .on('data', (chunk: Buffer) => chunks.push(chunk))
      .on('end', finish)
      .on('error', finish);
  });
}

function warningText(warning: HookWarning): string {
  return warning.kind === 'slow'
    ? `Turnback's checkpoint is taking over ${warning.seconds} s and goes on in the background. A file that changes before it is saved cannot be put back.`
    : `Turnback could not record this turn. ${faultText(warning.fault, 'terminal')} Run "turnback doctor" to check.`;
}
