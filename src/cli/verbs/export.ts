import path from 'node:path';
import { exportChat, planExport } from '../../agents';
import { count } from '../../checkpoints';
import { notEmpty } from '../arguments';
import { printable } from '../terminal';
import type { Verb } from '../verb';

export const exportVerb: Verb<{ chat?: string; output: string; yes?: boolean }> = {
  usage: 'export',
  summary: "Write a chat's turns, patches, previews and transcript to a .zip",
  examples: ['export -o ../chat.zip'],
  options(command) {
    command
      .option('--chat <id>', "the chat (the default is the latest turn's)")
      .requiredOption('-o, --output <file>', 'the new .zip file', notEmpty)
      .option('-y, --yes', 'do not ask first');
  },
  async run(call, { chat, output, yes }) {
    const file = path.resolve(call.directory, output);
    const plan = await planExport(call.store, chat);
    const { secrets } = plan;
    const named = secrets.length > 0 ? ` These look like secrets: ${secrets.join(', ')}.` : '';
    const warning = `An export holds prompts, tool output and the content of changed files, so it can hold secrets.${named}`;
    if (!yes) await call.confirm(`${warning} Write it?`);
    await exportChat(call.store, plan, file);
    const notes = plan.notes.map((message) => ({ kind: 'skipped', message, paths: [] }));
    return {
      json: { file, chat: plan.chat.id, turns: plan.chat.turns.length, secrets, notes },
      lines: [
        `Wrote ${count(plan.chat.turns.length, 'turn')} to ${file}.`,
        ...plan.notes,
        ...(yes ? [warning] : []),
      ].map(printable),
    };
  },
};
