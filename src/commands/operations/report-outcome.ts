import { noticeToCopy } from '../../agents';
import type { Note, Operation } from '../../checkpoints';
import type { FolderContext } from '../../views/folders/folder-context';
import { command, notify, type Actions } from '../../views/messages';
import { operationResult } from '../../views/text/labels';

export function reportOutcome(folder: FolderContext, operation: Operation, notes: Note[]): void {
  const row = { row: 'operation', folder, operation };
  const actions: Actions = operation.kind === 'undo' ? { Redo: command('redo', row) } : { Undo: command('undo', row) };
  if (noticeToCopy(folder.store, operation)) actions['Copy Notice for the Agent'] = command('copyNotice', row);
  const remarks = notes.filter(({ kind }) => kind === 'skipped' || kind === 'still-staged').map((note) => note.message);
  notify('info', [`${operationResult(operation)}.`, ...remarks].join(' '), actions);
}
