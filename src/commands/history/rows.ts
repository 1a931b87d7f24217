import type { Editor } from '../../views/editor';
import { chatLabel } from '../../views/history/history-items';
import type { ChatNode, TurnNode } from '../../views/history/history-nodes';
import { ask, command, notify } from '../../views/messages';
import { turnName, turnTitle } from '../../views/text/labels';
import { count } from '../../wording';
import { inWorker } from '../../worker';
import { withSpinner } from '../progress';

export async function archive(node: ChatNode, archived: boolean): Promise<void> {
  await inWorker('setArchived', { store: node.folder.address, chat: node.chat.id, archived });
  if (!archived) return;
  notify('info', `Archived "${chatLabel(node)}". Its checkpoints are kept for good.`, {
    Unarchive: command('unarchiveChat', node),
  });
}

export async function deleteChat(_: Editor, node: ChatNode): Promise<void> {
  const { folder, chat } = node;
  const turns = count(chat.entries.length, 'turn');
  const detail = `This deletes the checkpoints of ${turns}, and cannot be undone. Your files stay as they are.`;
  if (!(await ask(`Delete the chat "${chatLabel(node)}"?`, detail, `Delete ${turns}`))) return;
  await withSpinner('Deleting the chat', inWorker('forgetHistory', { store: folder.address, what: { chat: chat.id } }));
}

export async function deleteTurn(_: Editor, { folder, turn }: TurnNode): Promise<void> {
  const detail = `“${turnTitle(turn)}”\n\nThis deletes its prompt and checkpoints, and cannot be undone. Your files stay as they are.`;
  if (!(await ask(`Delete ${turnName(turn).toLowerCase()} from the history?`, detail, 'Delete'))) return;
  await withSpinner('Deleting the turn', inWorker('forgetHistory', { store: folder.address, what: { turn: turn.id } }));
}
