import { listChanges, type Changes, type FileChange, type Scope, type Store } from '../checkpoints';

const NAMES = new Intl.Collator(undefined, { numeric: true });

/** Files come in the explorer's order, so that the list, the tree and the J and K keys all agree. */
export async function listChangesInOrder(store: Store, scope: Scope): Promise<Changes> {
  const changes = await listChanges(store, scope);
  return { ...changes, files: inExplorerOrder(changes.files) };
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
