import type { Changes, FileChange, Note, Scope, Turn } from '../../checkpoints';
import type { FolderContext } from '../folders/folder-context';
import { fileKey, type Mark } from '../folders/review-marks';

/** A scope in a folder. A turn in it is always named by number, since `last` would drift. */
export interface Comparison {
  folder: FolderContext;
  scope: Scope;
}

export interface LoadedComparison extends Comparison {
  changes: Changes;
}

export interface ComparedFile extends Comparison {
  file: FileChange;
}

const DOUBTS: Partial<Record<Note['kind'], string>> = {
  overlap: "Maybe another chat's",
  interrupted: 'Maybe yours',
  late: 'Maybe yours',
};

/** The same text for the same scope, whatever the order of its fields. */
export function scopeKey(scope: Scope): string {
  const subject = scope.kind === 'chat' ? { chat: scope.chat } : 'turn' in scope ? { turn: scope.turn } : {};
  return JSON.stringify({ kind: scope.kind, ...subject, ...(scope.exact ? { exact: true } : {}) });
}

export function isSameComparison(a: Comparison | undefined, b: Comparison | undefined): boolean {
  return !!a && !!b && a.folder === b.folder && scopeKey(a.scope) === scopeKey(b.scope);
}

/** The turn whose before checkpoint is the comparison's base. */
export function baseTurn({ folder, scope }: Comparison): Turn | undefined {
  if (scope.kind === 'uncommitted') return undefined;
  const { turns } = folder.history;
  return scope.kind === 'chat'
    ? turns.find((turn) => turn.chat === scope.chat)
    : turns.findLast((turn) => turn.id === scope.turn);
}

/** False once its turn, chat or operation has been deleted. */
export function stillExists(comparison: Comparison): boolean {
  const { folder, scope } = comparison;
  if (scope.kind === 'uncommitted' || baseTurn(comparison)) return true;
  return 'turn' in scope && folder.history.operations.some(({ id }) => scope.turn === `op:${id}`);
}

export function scopeName(scope: Scope): string {
  if (scope.kind === 'uncommitted') return 'Uncommitted';
  if (scope.kind === 'chat') return 'This chat';
  const name = typeof scope.turn === 'number' ? `turn ${scope.turn}` : scope.turn.replace('op:', 'operation ');
  return scope.kind === 'since' ? `Since ${name}` : name.charAt(0).toUpperCase() + name.slice(1);
}

export function revertVerb(scope: Scope): 'Revert' | 'Discard' {
  return scope.kind === 'uncommitted' ? 'Discard' : 'Revert';
}

/** Why a file's change may not be the scope's own work alone, by path. */
export function cautionsOf(loaded: LoadedComparison): Map<string, string> {
  const base = baseTurn(loaded)?.id ?? Infinity;
  const saved = loaded.folder.marks.savedDuring((id) => (loaded.scope.kind === 'turn' ? id === base : id >= base));
  const doubted = loaded.changes.notes.flatMap(({ kind, paths }) => {
    const doubt = DOUBTS[kind];
    return doubt ? paths.map((path) => [path, doubt] as const) : [];
  });
  return new Map([...doubted, ...[...saved].map((path) => [path, 'Saved by you'] as const)]);
}

export function markFor(comparison: Comparison, file: FileChange, key = fileKey(file)): Mark {
  const newest = comparison.scope.kind === 'turn' ? baseTurn(comparison) : comparison.folder.history.turns.at(-1);
  return { key, path: file.path, turn: newest?.id ?? 0 };
}

export function leftToReview({ folder, changes }: LoadedComparison): FileChange[] {
  return changes.files.filter((file) => !file.reverted && !folder.marks.isReviewed(file));
}
