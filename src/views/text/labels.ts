import { count, type FileChange, type Operation, type Turn } from '../../checkpoints';
import { withOperationNames } from './engine-words';
import { oneLine } from './plain-text';

export function turnTitle(turn: Turn, width?: number): string {
  return oneLine(turn.prompt, width) || (turn.kind === 'checkpoint' ? 'Checkpoint' : `Turn ${turn.id}`);
}

/** Such as "Turn 3" or "Checkpoint 4". */
export function turnName(turn: Turn): string {
  return `${turn.kind === 'checkpoint' ? 'Checkpoint' : 'Turn'} ${turn.id}`;
}

export function turnOutcome(turn: Turn, { withCount = true } = {}): string {
  if (turn.kind === 'checkpoint') return 'checkpoint';
  if (turn.state === 'running') return 'running';
  if (turn.failure) return turn.after ? 'files not counted' : 'not recorded';
  const files = turn.files === 0 ? 'no changes' : withCount && count(turn.files, 'file');
  return joinParts(files, turn.checkoutMoved && 'checkout moved', turn.state === 'interrupted' && 'interrupted');
}

export function isEmptyTurn(turn: Turn): boolean {
  return turn.kind === 'turn' && turn.before === turn.after;
}

/** Of an operation, or of its plan. */
export function operationTitle({ title }: Pick<Operation, 'title'>): string {
  return oneLine(withOperationNames(title), 200);
}

/** Such as "Restored 3 files". */
export function operationResult({ kind, files, paths, title }: Operation): string {
  if (kind === 'undo' || kind === 'redo') return operationTitle({ title }).replace(/^(Un|Re)do: /, '$1done: ');
  const what = files === 1 && paths[0] ? oneLine(paths[0]) : count(files, 'file');
  const verb = title.startsWith('Discard') ? 'Discarded' : 'Reverted';
  if (/^\w+ hunk \d+ of /.test(title)) return `${verb} a hunk of ${what}`;
  if (kind === 'revert') return `${verb} ${verb === 'Discarded' ? 'changes in ' : ''}${what}`;
  return `Restored ${what}`;
}

export function lineCounts(files: Pick<FileChange, 'added' | 'removed'>[]): string {
  const added = files.reduce((sum, file) => sum + file.added, 0);
  const removed = files.reduce((sum, file) => sum + file.removed, 0);
  return [added > 0 && `+${added}`, removed > 0 && `−${removed}`].filter(Boolean).join(' ');
}

export function joinParts(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join(' · ');
}

/** One item a line, for a tooltip or a dialog that has only so much room. */
export function boundedList(items: string[], limit: number, total = items.length): string {
  const shown = items.slice(0, limit);
  return [...shown, ...(total > shown.length ? [`…and ${total - shown.length} more`] : [])].join('\n');
}
