import { agentsAtWorkIn, type VersusScope } from '../../app';
import { atWorkText } from '../../wording';
import { stateName } from '../review/folder-scope';
import type { FolderContext } from './folder-context';
import type { Folders } from './folders';

/** What is going on in a folder, for the line beside its name. */
export function folderState({ history, status }: FolderContext): string {
  if (status.removed) return 'removed';
  const agents = agentsAtWorkIn(history);
  return agents.length > 0 ? atWorkText(agents) : '';
}

export function folderIcon({ attempt }: FolderContext): string {
  return attempt ? (attempt.kind === 'fork' ? 'repo-forked' : 'git-branch') : 'root-folder';
}

/** The earlier side first, as in a diff. */
export function versusName(folders: Folders, folder: FolderContext, { other, theirs, ours }: VersusScope): string {
  return `${stateName(folders.withStore(other)?.name ?? 'another folder', theirs)} ↔ ${stateName(folder.name, ours)}`;
}
