// `codex app-server` speaks JSON-RPC, one message a line.
import { createInterface } from 'node:readline';
import { version } from '../../package.json';
import type { DataDirectory } from '../checkpoints';
import { Failure } from '../system/faults';
import { Payload } from '../system/payload';
import { withProgram } from '../system/programs';
import { requireAgentCommand } from './setup/discovery';

export type CodexRequest = (method: string, params: object) => Promise<Payload>;

export function withCodexServer<T>(
  data: DataDirectory,
  cwd: string,
  work: (request: CodexRequest) => Promise<T>,
): Promise<T> {
  const launch = { command: requireAgentCommand(data, 'codex'), args: ['app-server'], cwd };
  return withProgram(launch, data.env, 30, async (child) => {
    const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
    const send = (message: object): boolean => child.stdin.write(`${JSON.stringify(message)}\n`);
    let lastId = 0;
    const request: CodexRequest = async (method, params) => {
      send({ id: ++lastId, method, params });
      for (let line = await lines.next(); !line.done; line = await lines.next()) {
        const message = Payload.parse(line.value);
        if (message.get('id').value !== lastId || message.has('method')) continue;
        if (!message.has('error')) return message.get('result');
        throw new Failure({
          kind: 'agent-refused',
          agent: 'codex',
          request: method,
          reason: message.get('error').text('message'),
        });
      }
      throw new Failure({ kind: 'agent-ended', agent: 'codex', request: method });
    };
    await request('initialize', { clientInfo: { name: 'turnback', version } });
    send({ method: 'initialized' });
    return work(request);
  });
}
