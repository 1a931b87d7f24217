// Which checkouts share a repository. Like `repository-location.ts`, it reads git's files and starts no process.
import path from 'node:path';
import { namesIn, realPathOf } from '../../system/files';
import { relativeTo } from '../../system/paths';
import { readText } from '../../system/text';
import { repositoryAround, type RepositoryLocation } from './repository-location';

/** Where a folder lies among the checkouts of its repository. */
export interface Checkout {
  /** The git directory that all of them share. */
  repository: string;
  /** The folder as a path in the checkout. */
  prefix: string;
  /** Missing for a detached HEAD, and in a repository that keeps its refs in a reftable. */
  branch?: string;
}

export function checkoutOf(folder: string): (Checkout & { isLinked: boolean }) | undefined {
  const location = repositoryAround(folder);
  return location && { ...placeIn(location, folder), isLinked: location.gitDir !== location.commonDir };
}

/** Undefined in a main checkout, and outside any repository. */
export function linkedCheckoutOf(folder: string): Checkout | undefined {
  const location = repositoryAround(folder);
  return location && location.gitDir !== location.commonDir ? placeIn(location, folder) : undefined;
}

function placeIn({ workTree, gitDir, commonDir }: RepositoryLocation, folder: string): Checkout {
  return {
    repository: realPathOf(commonDir),
    prefix: relativeTo(workTree, folder) ?? '',
    branch: /^ref: refs\/heads\/(?!\.invalid$)(.+)/m.exec(readText(path.join(gitDir, 'HEAD')) ?? '')?.[1],
  };
}

/** The roots of the linked worktrees that git knows of. */
export function linkedWorktreesOf(repository: string): string[] {
  return namesIn(path.join(repository, 'worktrees')).flatMap((name) => {
    const gitDir = path.join(repository, 'worktrees', name);
    const dotGit = readText(path.join(gitDir, 'gitdir'))?.trimEnd();
    return dotGit ? realPathOf(path.dirname(path.resolve(gitDir, dotGit))) : [];
  });
}
