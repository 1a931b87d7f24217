import { setArchived } from '../../app';
import { printable } from '../terminal';
import type { Verb } from '../verb';

export const archiveVerb: Verb<{ undo?: boolean }> = {
  usage: 'archive <chat>',
  summary: "Keep a chat's checkpoints for good",
  examples: ['archive manual', 'archive manual --undo'],
  options(command) {
    command.option('--undo', 'let retention drop them again');
  },
  async run(call, { undo }, [given = '']) {
    const chat = call.chatStartingWith(given);
    await setArchived({ store: call.address, chat, archived: !undo });
    const state = undo ? 'no longer archived' : 'archived, and is never pruned';
    return { json: { chat, archived: !undo }, lines: [`The chat "${printable(chat)}" is ${state}.`] };
  },
};
