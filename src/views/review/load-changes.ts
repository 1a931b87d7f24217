import { setImmediate } from 'node:timers/promises';
import { listChanges, type FileChange } from '../../checkpoints';
import { fileKey } from '../folders/review-marks';
import type { Comparison, LoadedComparison } from './comparison';

const NAMES = new Intl.Collator(undefined, { numeric: true });

/** Files come in the explorer's order, so that the list, the tree and the J and K keys all agree. */
export async function loadChanges({ folder, scope }: Comparison): Promise<LoadedComparison> {
  const changes = await listChanges(folder.store, scope);
  const files = inExplorerOrder(changes.files);
  // For thousands of files, sorting, hashing and drawing in one go would hold up other extensions.
  await setImmediate();
  files.forEach(fileKey);
  await setImmediate();
  return { folder, scope, changes: { ...changes, files } };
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
