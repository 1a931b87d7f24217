import { statOf } from '../../system/files';
import { ancestorsOf, childOf, onDisk } from '../../system/paths';
import { decodeNames } from '../../system/text';
import { isTrue, type Repository } from '../git/repository';

// A sparse checkout keeps tracked files off the disk. Git still obeys an ignore file among them, by reading its index.

export function isSparse(repository: Repository | undefined): boolean {
  return isTrue(repository?.config.get('core.sparsecheckout'));
}

/** The text of each of these files that is in the index and kept off the disk. `directory` is a path in the repository. */
export async function sparseIgnoreFiles(
  repository: Repository,
  directory: string,
  names: readonly string[],
): Promise<Map<string, string>> {
  const texts = new Map<string, string>();
  if (!isSparse(repository)) return texts;
  const { index } = await repository.index();
  const tracked = index.namesIn(directory);
  // A sparse index has one entry for a whole directory, and that entry ends in a slash.
  const isCollapsed = [directory, ...ancestorsOf(directory)].some((above) => index.holds(`${above}/`));
  for (const name of names) {
    const file = childOf(directory, name);
    const isSkipped = isCollapsed || (tracked(name) && !index.plainEntry(file));
    if (!isSkipped || statOf(onDisk(repository.location.workTree, file))) continue;
    const { ok, stdout } = await repository.git.run(['cat-file', 'blob', `:0:${file}`], { mayFail: true });
    if (ok) texts.set(name, decodeNames(stdout));
  }
  return texts;
}
