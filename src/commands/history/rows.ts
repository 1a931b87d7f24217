import type { Editor } from '../../views/editor';
import { chatLabel } from '../../views/history/history-items';
import type { ChatNode, TurnNode } from '../../views/history/history-nodes';
import { command, notify } from '../../views/messages';
import { turnName, turnTitle } from '../../views/text/labels';
import { count } from '../../wording';
import { inWorker } from '../../worker';
import { forgetAfterAsking } from './forget';

export async function archive(node: ChatNode, archived: boolean): Promise<void> {
  await inWorker('setArchived', { store: node.folder.address, chat: node.chat.id, archived });
  if (!archived) return;
  notify('info', `Archived "${chatLabel(node)}". Its checkpoints are kept for good.`, {
    Unarchive: command('unarchiveChat', node),
  });
}

export async function deleteChat(_: Editor, node: ChatNode): Promise<void> {
  await forgetAfterAsking(node.folder.store, { chat: node.chat.id }, (plan) => ({
    question: `Delete the chat "${chatLabel(node)}"?`,
    button: `Delete ${count(plan.turns.length, 'turn')}`,
  }));
}

export async function deleteTurn(_: Editor, { folder, turn }: TurnNode): Promise<void> {
  await forgetAfterAsking(folder.store, { turn: turn.id }, () => ({
    question: `Delete ${turnName(turn).toLowerCase()} from the history?`,
    quote: `“${turnTitle(turn)}”`,
    button: 'Delete',
  }));
}
