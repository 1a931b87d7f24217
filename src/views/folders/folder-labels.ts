import { agentsAtWorkIn } from '../../app';
import { atWorkText } from '../../wording';
import type { FolderContext } from './folder-context';

/** What is going on in a folder, for the line beside its name. */
export function folderState({ history, status }: FolderContext): string {
  if (status.removed) return 'removed';
  const agents = agentsAtWorkIn(history);
  return agents.length > 0 ? atWorkText(agents) : '';
}

export function folderIcon({ attempt }: FolderContext): string {
  return attempt ? (attempt.kind === 'fork' ? 'repo-forked' : 'git-branch') : 'root-folder';
}
