import { listChanges, type FileChange } from '../../checkpoints';
import type { FolderContext } from '../folders/folder-context';
import type { Comparison, LoadedComparison } from './comparison';

const NAMES = new Intl.Collator(undefined, { numeric: true });

/** Files come in the explorer's order, so that the list, the tree and the J and K keys all agree. */
export async function loadChanges({ folder, scope }: Comparison): Promise<LoadedComparison> {
  const changes = await listChanges(folder.store, scope);
  return { folder, scope, changes: { ...changes, files: inExplorerOrder(changes.files) } };
}

/** Clears the marks of what each new restore rewound, whether it was made here or on the command line. */
export async function clearRewoundMarks({ store, history, marks }: FolderContext): Promise<void> {
  const restores = history.operations.filter(({ id, kind }) => kind === 'restore' && id > marks.clearedUpTo);
  for (const { id, turn = 0, files, paths } of restores) {
    const all =
      files > paths.length
        ? (await listChanges(store, { kind: 'turn', turn: `op:${id}` })).files.map((file) => file.path)
        : paths;
    marks.clearRewound(id, turn, new Set(all));
  }
}

function inExplorerOrder(files: FileChange[]): FileChange[] {
  return files
    .map((file) => ({ file, names: file.path.split('/') }))
    .sort((a, b) => compareNames(a.names, b.names))
    .map(({ file }) => file);
}

function compareNames(a: string[], b: string[]): number {
  const level = a.findIndex((name, index) => name !== b[index]);
  if (level === -1) return a.length - b.length;
  const foldersFirst = Number(level === a.length - 1) - Number(level === b.length - 1);
  return foldersFirst || NAMES.compare(a[level] ?? '', b[level] ?? '');
}
