import { count } from '../../checkpoints';
import type { Editor } from '../../views/editor';
import { chatTitle } from '../../views/history/history-items';
import type { ChatNode } from '../../views/history/history-nodes';
import { ask, command, notify } from '../../views/messages';
import { inWorker } from '../../worker';
import { withSpinner } from '../progress';

export async function setArchived(node: ChatNode, archived: boolean): Promise<void> {
  await inWorker('archiveChat', node.folder.store, node.chat.id, archived);
  if (!archived) return;
  notify('info', `Archived "${chatTitle(node)}". Its checkpoints are kept for good.`, {
    Unarchive: command('unarchiveChat', node),
  });
}

export async function deleteChat(_: Editor, node: ChatNode): Promise<void> {
  const { folder, chat } = node;
  const turns = count(chat.turns.length, 'turn');
  const detail = `This deletes the checkpoints of ${turns}, and cannot be undone. Your files stay as they are.`;
  if (!(await ask(`Delete the chat "${chatTitle(node)}"?`, detail, `Delete ${turns}`))) return;
  await withSpinner('Deleting the chat', inWorker('forget', folder.store, { chat: chat.id }));
}
