import { canFork, readBranches } from '../../agents';
import { TurnbackError, type ApplyOptions, type Plan } from '../../checkpoints';
import type { Editor } from '../../views/editor';
import type { RewindNode } from '../../views/history/history-nodes';
import { ask, notify } from '../../views/messages';
import { inWorker } from '../../worker';
import { describePlan } from '../operations/confirm-plan';
import { runOperation } from '../operations/run-operation';
import type { Source } from '../subject';
import { messageAt, openBranch, terminalWithChat, type Message } from './open-branch';

export async function rewind(editor: Editor, source: Source): Promise<void> {
  const message = messageAt(editor, source);
  const { turn } = message;
  const question = `Rewind the files${canFork(turn) ? ' and the conversation' : ''} to before turn ${turn.id}?`;
  const confirm = async (plan: Plan): Promise<boolean> =>
    (await ask(question, describePlan(plan, turn), 'Rewind')) !== undefined;
  await rewindWithFiles(editor, message, { confirm });
}

/** Resolves to whether it was done. */
export async function rewindWithFiles(
  editor: Editor,
  message: Message,
  { prompt, confirm }: { prompt?: string; confirm?: (plan: Plan) => Promise<boolean> },
): Promise<boolean> {
  const { folder, turn } = message;
  let isDone = false;
  await runOperation(editor, {
    folder,
    request: { kind: 'restore', turn: turn.id },
    confirm,
    carryOut: async (apply) => {
      const branch = await inWorker('rewindChat', folder.store, turn.id, { prompt, apply });
      openBranch(message, branch, 'Rewound');
      isDone = true;
      return branch.outcome;
    },
  });
  return isDone;
}

/** Brings back the files and the original conversation. */
export async function redoRewind(editor: Editor, { folder, branch }: RewindNode): Promise<void> {
  // An old toast's button must not take back a newer step.
  if (!readBranches(folder.store).some(({ at, canRedo }) => canRedo && at === branch.at))
    throw new TurnbackError('not-found', 'Nothing was changed: a later prompt or operation has ended this redo.');
  const reopen = async (apply?: ApplyOptions): Promise<undefined> => {
    const original = await inWorker('redoRewind', folder.store, apply);
    const message = { folder, turn: folder.history.turn(branch.turn) };
    const open = (): void => openBranch(message, original, 'Original');
    // Two copies of one chat cannot see each other's work.
    const terminal = await terminalWithChat(message);
    if (terminal) terminal.show();
    else open();
    // The usual toast would call this an undo, and offer a Redo of its own.
    notify('info', 'Everything is back as it was before the rewind.', terminal && { 'Reopen the Chat': open });
  };
  if (branch.operation === undefined) await reopen();
  else await runOperation(editor, { folder, request: { kind: 'undo' }, carryOut: reopen });
}
