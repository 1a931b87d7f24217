import { randomUUID } from 'node:crypto';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { TurnbackError } from '../../checkpoints';
import { Payload } from '../payload';
import { withProgram } from '../programs';
import { requireAgentCommand } from '../setup/discovery';
import { messageNotFound, type Forker } from './forker';

export const opencodeForker: Forker = {
  fork(data, { turn, title, cwd }) {
    const launch = {
      command: requireAgentCommand(data, 'opencode'),
      args: ['serve', '--hostname=127.0.0.1', '--port=0'],
      cwd,
    };
    // Without a password, any local program could run commands through the server while it is up.
    const password = randomUUID();
    const env = { ...data.env, OPENCODE_SERVER_USERNAME: 'turnback', OPENCODE_SERVER_PASSWORD: password };
    return withProgram(launch, env, 60, async (child) => {
      const address = await addressOf(child.stdout);
      const call = async (method: string, route: string[], body?: object): Promise<Payload> => {
        const response = await fetch(`${address}/session/${route.map(encodeURIComponent).join('/')}`, {
          method,
          headers: { authorization: `Basic ${btoa(`turnback:${password}`)}`, 'content-type': 'application/json' },
          body: body && JSON.stringify(body),
        });
        if (response.status === 404) throw messageNotFound(turn);
        if (!response.ok) throw new TurnbackError('failed', `opencode answered with status ${response.status}.`);
        return Payload.parse(await response.text());
      };
      if (turn.promptId === undefined) throw messageNotFound(turn);
      // Given a message that it no longer has, it would copy the whole conversation.
      await call('GET', [turn.chat, 'message', turn.promptId]);
      const chat = (await call('POST', [turn.chat, 'fork'], { messageID: turn.promptId })).text('id');
      if (chat === undefined) throw new TurnbackError('failed', 'opencode did not name the new conversation.');
      await call('PATCH', [chat], { title });
      return chat;
    });
  },
  openArguments: ({ chat, prompt }) => [
    ...(chat === undefined ? [] : [`--session=${chat}`]),
    ...(prompt === undefined ? [] : [`--prompt=${prompt}`]),
  ],
};

async function addressOf(output: Readable): Promise<string> {
  for await (const line of createInterface(output)) {
    const address = /http:\/\/127\.0\.0\.1:\d+/.exec(line)?.[0];
    if (address !== undefined) return address;
  }
  throw new TurnbackError('failed', "opencode's server did not start.");
}
