import path from 'node:path';
import type { Readable } from 'node:stream';
import type { DataDirectory, Turn } from '../../checkpoints';
import { Failure } from '../../system/faults';
import { Payload } from '../../system/payload';
import { withProgram } from '../../system/programs';
import { copilot } from '../adapters/copilot';
import { requireAgentCommand } from '../setup/discovery';
import { messageNotFound, transcriptRows, type Forker } from './forker';

export const copilotForker: Forker = {
  async fork(data, { turn, title, cwd }) {
    const toEventId = await promptEvent(data, turn);
    if (toEventId === undefined) return undefined;
    const launch = {
      command: requireAgentCommand(data, 'copilot'),
      args: ['--server', '--stdio', '--no-auto-update'],
      cwd,
    };
    return withProgram(launch, data.env, 60, async (child) => {
      const params = { sessionId: turn.chat, toEventId, name: title };
      const request = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'sessions.fork', params });
      child.stdin.write(`Content-Length: ${Buffer.byteLength(request)}\r\n\r\n${request}`);
      const answer = await firstAnswer(child.stdout);
      const chat = answer.get('result').text('sessionId');
      if (chat !== undefined) return chat;
      throw new Failure({
        kind: 'agent-refused',
        agent: 'copilot',
        request: 'sessions.fork',
        reason: answer.get('error').text('message'),
      });
    });
  },
  openArguments: ({ chat, prompt, cwd }) => [
    ...(chat === undefined ? [] : [`--resume=${chat}`, '-C', cwd]),
    ...(prompt === undefined ? [] : [`--interactive=${prompt}`]),
  ],
};

/** Its prompts have no id, but each is logged just after its hook has run. Undefined for the chat's first. */
async function promptEvent(data: DataDirectory, turn: Turn): Promise<string | undefined> {
  const log = path.join(
    copilot.settingsFolder(data.env, data.userHome),
    'session-state',
    path.basename(turn.chat),
    'events.jsonl',
  );
  let hasEarlierPrompt = false;
  for await (const row of transcriptRows(turn, log)) {
    if (row.text('type') !== 'user.message') continue;
    const isLateEnough = (row.time('timestamp') ?? 0) >= Number(turn.details?.sentAt);
    if (isLateEnough && row.get('data').text('content') === turn.prompt)
      return hasEarlierPrompt ? row.text('id') : undefined;
    hasEarlierPrompt = true;
  }
  throw messageNotFound(turn);
}

async function firstAnswer(output: Readable): Promise<Payload> {
  let received = '';
  for await (const chunk of output.setEncoding('utf8')) {
    received += String(chunk);
    // JSON holds no bare line break, so the headers alone divide the messages.
    const messages = received.split(/Content-Length: \d+\r\n\r\n/).map((text) => Payload.parse(text));
    const answer = messages.find((message) => message.has('result', 'error'));
    if (answer) return answer;
  }
  throw new Failure({ kind: 'agent-ended', agent: 'copilot', request: 'sessions.fork' });
}
