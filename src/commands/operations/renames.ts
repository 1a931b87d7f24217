import type { Action, Plan, Scope } from '../../app';
import type { Editor } from '../../views/editor';
import type { FolderContext } from '../../views/folders/folder-context';

/**
 * A plan has a rename as two files, and a list of changes has it as one. This gives each name that goes away the name
 * that takes its place.
 */
export async function renamesIn(
  { review }: Editor,
  folder: FolderContext,
  action: Action,
  { files }: Plan,
): Promise<Map<string, string>> {
  const plain = files.filter(({ conflict }) => !conflict);
  const deleted = new Set(plain.filter((file) => file.action === 'delete').map(({ path }) => path));
  const created = new Set(plain.filter((file) => file.creates).map(({ path }) => path));
  const scope = deleted.size > 0 && created.size > 0 ? scopeTakenBack(action) : undefined;
  const { files: changed = [] } = (scope && (await review.changesOf({ folder, scope })).changes) ?? {};
  return new Map(
    changed.flatMap(({ path, from }) => (from && deleted.has(path) && created.has(from) ? [[path, from]] : [])),
  );
}

function scopeTakenBack(action: Action): Scope | undefined {
  if (action.kind === 'revert') return action.scope;
  if (action.kind !== 'restore' && action.kind !== 'rewind') return undefined;
  return { kind: 'since', turn: action.turn, exact: action.exact };
}
