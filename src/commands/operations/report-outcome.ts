import { noticeToCopy, readBranches } from '../../agents';
import type { Note, Operation } from '../../checkpoints';
import type { FolderContext } from '../../views/folders/folder-context';
import { command, notify, type Actions } from '../../views/messages';
import { noteText } from '../../views/text/engine-words';
import { operationResult } from '../../views/text/labels';

export function reportOutcome(folder: FolderContext, operation: Operation, notes: Note[]): void {
  const row = { row: 'operation', folder, operation };
  const branch = readBranches(folder.store, folder.history).find((each) => each.operation === operation.id);
  // A plain undo would bring back a rewind's files without its conversation.
  const actions: Actions = branch
    ? { Redo: command('redoRewind', { row: 'rewind', folder, branch }) }
    : operation.kind === 'undo'
      ? { Redo: command('redo', row) }
      : { Undo: command('undo', row) };
  const rewound = branch ? [`Rewound to before turn ${branch.turn}.`] : [];
  if (noticeToCopy(folder.store, operation)) actions['Copy Notice for the Agent'] = command('copyNotice', row);
  const remarks = notes.filter(({ kind }) => kind === 'skipped' || kind === 'still-staged').map(noteText);
  notify('info', [...rewound, `${operationResult(operation)}.`, ...remarks].join(' '), actions);
}
