import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import type { DataDirectory } from '../../checkpoints';
import { Failure } from '../../system/faults';
import { realPathOf } from '../../system/files';
import { Payload } from '../../system/payload';
import { runProgram, withProgram } from '../../system/programs';
import { withTemporaryDirectory } from '../../system/temporary-directory';
import { requireAgentCommand } from '../setup/discovery';
import { messageNotFound, type Forker } from './forker';

/** Calls a route below `/session`. Undefined where there is no such session or message. */
type SessionRequest = (method: string, route: string[], body?: object) => Promise<Payload | undefined>;

export const opencodeForker: Forker = {
  async fork(data, { turn, title, cwd }) {
    const { chat, toMove } = await withServer(data, cwd, async (request) => {
      const messageID = turn.promptId;
      // Given a message that it no longer has, it would copy the whole conversation.
      if (messageID === undefined || !(await request('GET', [turn.chat, 'message', messageID])))
        throw messageNotFound(turn);
      const id = (await request('POST', [turn.chat, 'fork'], { messageID }))?.text('id');
      if (id === undefined) throw new Failure({ kind: 'chat-not-named', agent: 'opencode' });
      const info = await request('PATCH', [id], { title });
      if (realPathOf(info?.text('directory') ?? cwd) === realPathOf(cwd)) return { chat: id };
      return { chat: id, toMove: { info: info?.value, messages: (await request('GET', [id, 'message']))?.value } };
    });
    if (toMove) await importInto(data, cwd, toMove);
    return chat;
  },
  openArguments: ({ chat, prompt }) => [
    ...(chat === undefined ? [] : [`--session=${chat}`]),
    // Its full interface drops a prompt that comes with a session.
    ...(chat === undefined || prompt === undefined ? [] : ['--mini']),
    ...(prompt === undefined ? [] : [`--prompt=${prompt}`]),
  ],
};

/** A fork stays in its original's directory, until it is imported somewhere else. */
async function importInto(data: DataDirectory, cwd: string, session: object): Promise<void> {
  await withTemporaryDirectory('fork', async (scratch) => {
    const file = path.join(scratch, 'session.json');
    fs.writeFileSync(file, JSON.stringify(session));
    await runProgram(
      { command: requireAgentCommand(data, 'opencode'), args: ['import', '--pure', file], cwd },
      data.env,
    );
  });
}

function withServer<T>(data: DataDirectory, cwd: string, work: (request: SessionRequest) => Promise<T>): Promise<T> {
  const args = ['serve', '--pure', '--hostname=127.0.0.1', '--port=0'];
  // Without a password, any local program could run commands through the server while it is up.
  const password = randomUUID();
  const env = { ...data.env, OPENCODE_SERVER_USERNAME: 'turnback', OPENCODE_SERVER_PASSWORD: password };
  return withProgram({ command: requireAgentCommand(data, 'opencode'), args, cwd }, env, 60, async (child) => {
    const address = await addressOf(child.stdout);
    return work(async (method, route, body) => {
      const response = await fetch(`${address}/session/${route.map(encodeURIComponent).join('/')}`, {
        method,
        headers: { authorization: `Basic ${btoa(`turnback:${password}`)}`, 'content-type': 'application/json' },
        body: body && JSON.stringify(body),
      });
      if (response.status === 404) return undefined;
      if (!response.ok)
        throw new Failure({
          kind: 'agent-refused',
          agent: 'opencode',
          request: method,
          reason: `HTTP ${response.status}`,
        });
      return Payload.parse(await response.text());
    });
  });
}

async function addressOf(output: Readable): Promise<string> {
  for await (const line of createInterface(output)) {
    const address = /http:\/\/127\.0\.0\.1:\d+/.exec(line)?.[0];
    if (address !== undefined) return address;
  }
  throw new Failure({ kind: 'agent-ended', agent: 'opencode', request: 'serve' });
}
