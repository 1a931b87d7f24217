import type { Turn } from '../../checkpoints';
import { Failure } from '../../system/faults';
import { withCodexServer, type CodexRequest } from '../codex-server';
import { messageNotFound, type Forker } from './forker';

export const codexForker: Forker = {
  fork: (data, { turn, title, cwd }) =>
    withCodexServer(data, cwd, async (request) => {
      const lastTurnId = await turnBefore(request, turn);
      if (lastTurnId === undefined) return undefined;
      const fork = await request('thread/fork', { threadId: turn.chat, lastTurnId, cwd, excludeTurns: true });
      const threadId = fork.get('thread').text('id');
      if (threadId === undefined) throw new Failure({ kind: 'chat-not-named', agent: 'codex' });
      await request('thread/name/set', { threadId, name: title });
      return threadId;
    }),
  openArguments: ({ chat, prompt }) => [
    ...(chat === undefined ? ['--'] : ['resume', '--', chat]),
    ...(prompt === undefined ? [] : [prompt]),
  ],
};

/** Asks Codex, since it may have had turns that Turnback did not see. */
async function turnBefore(request: CodexRequest, turn: Turn): Promise<string | undefined> {
  let previous: string | undefined;
  let cursor: string | undefined;
  do {
    const page = await request('thread/turns/list', { threadId: turn.chat, cursor, sortDirection: 'asc' });
    for (const id of page.list('data').map((listed) => listed.text('id'))) {
      if (id === turn.promptId) return previous;
      previous = id;
    }
    cursor = page.text('nextCursor');
  } while (cursor !== undefined);
  throw messageNotFound(turn);
}
