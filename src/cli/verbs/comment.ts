import { Option } from 'commander';
import { commentOn, commentsAt, reviseComment, type PlacedComment } from '../../app';
import { headline } from '../../system/text';
import { TurnbackError } from '../../wording';
import { countingNumber } from '../arguments';
import type { Call } from '../call';
import { columns, printable } from '../terminal';
import type { Verb } from '../verb';

interface CommentOptions {
  message?: string;
  chat?: string;
  delete?: number;
}

export const commentVerb: Verb<CommentOptions> = {
  usage: 'comment [place]',
  summary: "Leave a remark on some lines for the agent's next prompt, or list the pending ones",
  examples: ['comment src/parser.ts:12-14 -m "Handle an empty file"', 'comment', 'comment --delete 2'],
  options(command) {
    command
      .option('-m, --message <text>', 'the remark')
      .option('--chat <id>', 'the chat that is to hear it (the default is the one that last wrote the file)')
      .addOption(
        new Option('--delete <number>', 'delete a pending one').argParser(countingNumber).conflicts('message'),
      );
  },
  async run(call, { message, chat, delete: number }, [place]) {
    if ((place === undefined) !== (message === undefined))
      throw new TurnbackError('usage', 'Give both the place and the remark: turnback comment PATH:LINE -m TEXT');
    const store = call.address;
    if (place !== undefined && message !== undefined) {
      const { id } = await commentOn({ store, ...placeOf(call, place), text: message, chat });
      const [comment] = await commentsAt({ store, ids: [id] });
      return { json: { ...(comment && commentJson(comment)) }, lines: ["It goes with the agent's next prompt."] };
    }
    const pending = await commentsAt({ store });
    if (number !== undefined) {
      const [deleted] = pending.splice(number - 1, 1);
      if (!deleted)
        throw new TurnbackError('not-found', `There is no comment ${number}. List them with: turnback comment`);
      await reviseComment({ store, id: deleted.id });
    }
    const rows = pending
      .map((comment, i) => ({ comment, number: i + 1 }))
      .filter(({ comment }) => chat === undefined || comment.chat === chat);
    const cells = rows.map(({ comment, number }) => [
      call.styles.bold(String(number)),
      printable(`${comment.path}:${comment.first}${comment.last > comment.first ? `-${comment.last}` : ''}`),
      printable(headline(comment.text, 100)),
    ]);
    return {
      json: { comments: rows.map(({ comment }) => commentJson(comment)) },
      lines: cells.length > 0 ? columns(cells) : ['No comment is pending.'],
    };
  },
};

function placeOf(call: Call, place: string): { path: string; first: number; last: number } {
  const [, path, first, last = first] = /^(.+):([1-9]\d*)(?:-([1-9]\d*))?$/s.exec(place) ?? [];
  if (path === undefined || Number(last) < Number(first))
    throw new TurnbackError('usage', `"${place}" is no place. Give PATH:LINE or PATH:FIRST-LAST.`);
  return { path: call.pathInFolder(path), first: Number(first), last: Number(last) };
}

function commentJson({ path, first, last, text, chat }: PlacedComment): object {
  return { path, line: first, endLine: last, text, chat: chat ?? null };
}
