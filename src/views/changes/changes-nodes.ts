import type { FileChange, Note, Operation, Scope } from '../../app';
import type { FolderContext } from '../folders/folder-context';
import type { FolderScope, LoadedScope, ScopedFile } from '../review/folder-scope';
import type { NewestTurn } from '../review/newest-turn';

/** A row of Changes. Commands get these as arguments. */
export type ChangesNode =
  | { row: 'operation'; folder: FolderContext; operation: Operation; offers: 'undo' | 'redo' }
  | { row: 'newer'; newer: NewestTurn }
  /** A worktree in which an agent is at work. */
  | { row: 'at-work'; folder: FolderContext; scope: Scope }
  | { row: 'error'; message: string }
  | { row: 'summary'; shown: LoadedScope }
  | NoteNode
  | RangeNode
  | DirectoryNode
  | FileNode;

export interface NoteNode {
  row: 'note';
  folder: FolderContext;
  note: Note;
}

interface Placed {
  parent?: DirectoryNode;
  range?: RangeNode;
}

/** Part of a long list. The editor takes in each row's children in one go, and holds up other extensions meanwhile. */
export interface RangeNode {
  row: 'range';
  parent?: DirectoryNode;
  /** From 1. */
  first: number;
  children: (DirectoryNode | FileNode)[];
}

export interface FileNode extends ScopedFile, Placed {
  row: 'file';
  caution?: string;
}

export interface DirectoryNode extends FolderScope, Placed {
  row: 'directory';
  path: string;
  files: FileChange[];
  children: (DirectoryNode | FileNode)[];
}

export const LONG_LIST = 1000;
const RANGE = 500;

export function inRanges(nodes: (DirectoryNode | FileNode)[], parent?: DirectoryNode): ChangesNode[] {
  if (nodes.length <= LONG_LIST) return nodes;
  return Array.from({ length: Math.ceil(nodes.length / RANGE) }, (_, index) => {
    const children = nodes.slice(index * RANGE, (index + 1) * RANGE);
    const range: RangeNode = { row: 'range', parent, first: index * RANGE + 1, children };
    for (const child of children) child.range = range;
    return range;
  });
}

/** Hangs files under their folders. A folder that holds only one folder shares its row, as in the explorer. */
export function asTree(nodes: FileNode[], parent?: DirectoryNode): (DirectoryNode | FileNode)[] {
  const start = parent ? parent.path.length + 1 : 0;
  const groups = new Map<string, FileNode[]>();
  const files: FileNode[] = [];
  for (const node of nodes) {
    const slash = node.file.path.indexOf('/', start);
    const directory = node.file.path.slice(0, slash);
    if (slash === -1) files.push(Object.assign(node, { parent }));
    else if (groups.has(directory)) groups.get(directory)?.push(node);
    else groups.set(directory, [node]);
  }
  return [...[...groups].flatMap(([path, members]) => directoryOf(path, members, parent)), ...files];
}

function directoryOf(path: string, members: FileNode[], parent?: DirectoryNode): DirectoryNode[] {
  if (!members[0]) return [];
  const { folder, scope } = members[0];
  const files = members.map(({ file }) => file);
  const directory: DirectoryNode = { row: 'directory', folder, scope, parent, path, files, children: [] };
  directory.children = asTree(members, directory);
  const [only, second] = directory.children;
  return [only?.row === 'directory' && !second ? Object.assign(only, { parent }) : directory];
}
