// Writes a scope or a chat to a file that the person chose. The save dialog has asked about one that is there.
import { createWriteStream } from 'node:fs';
import { finished } from 'node:stream/promises';
import { exportChat, planExport, type ExportPlan } from '../agents';
import { some, TurnbackError, writePatch, type Scope, type Store } from '../checkpoints';

export interface ExportSummary extends Pick<ExportPlan, 'title' | 'secrets' | 'notes'> {
  chat: string;
}

export async function savePatch(store: Store, scope: Scope, file: string): Promise<void> {
  const output = createWriteStream(file);
  await Promise.all([writePatch(store, scope, [], output).finally(() => output.end()), finished(output)]);
}

export async function describeExport(store: Store, chatId?: string): Promise<ExportSummary> {
  const { chat, title, secrets, notes } = await planExport(store, chatId);
  return { chat: chat.id, title, secrets, notes };
}

/** The chat may have gone on while the person read the warning. */
export async function saveExport(store: Store, agreed: ExportSummary, file: string): Promise<void> {
  const plan = await planExport(store, agreed.chat);
  const unseen = plan.secrets.filter((name) => !agreed.secrets.includes(name));
  if (unseen.length > 0)
    throw new TurnbackError(
      'changed-since',
      `Nothing was exported: the chat now also holds ${some(unseen)}, which may be secret. Export it again.`,
    );
  await exportChat(store, plan, file, { overwrite: true });
}
