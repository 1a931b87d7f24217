import { TurnbackError } from '../errors';
import { ownerOf, type Repository } from '../git/repository';
import { byPath, splitNul } from '../paths';
import type { Checkpoint } from '../record/checkpoint';
import { sameEntry } from '../record/entry';
import { takeSnapshot } from '../record/snapshot';
import type { Session } from '../store/session';
import { checkedOut, withFiltersContained, type CommittedFile } from './checked-out';
import type { Change, Comparison } from './comparison';
import { leftOutNotes } from './notes';

/** HEAD against the disk, in each repository of the folder, for the files that git itself reports as changed. */
export async function compareUncommitted(session: Session): Promise<Comparison> {
  const { checkpoint: disk } = await takeSnapshot(session);
  const repositories = (await Promise.all(disk.info.heads.map(([root]) => session.repository(root)))).flatMap(
    (found) => found ?? [],
  );
  if (repositories.length === 0)
    throw new TurnbackError(
      'no-repository',
      `${session.store.folder} is in no git repository, so nothing is uncommitted.`,
    );
  const changes: Change[] = [];
  const unavailable: string[] = [];
  for (const repository of repositories) {
    const reported = (await reportedPaths(session, repository)).filter(
      (path) => ownerOf(repositories, path) === repository,
    );
    const committed = await committedFiles(
      repository,
      disk,
      new Set(reported.map((path) => repository.toRepositoryPath(path))),
    );
    const [known, bases] = [
      new Set(committed.map((file) => file.path)),
      await checkedOut(session, repository, committed),
    ];
    for (const path of reported) {
      const inRepository = repository.toRepositoryPath(path);
      const [before, after] = [bases.get(inRepository), await disk.entry(path)];
      if (known.has(inRepository) && !before) unavailable.push(path);
      else if (!sameEntry(before, after) && (await disk.knows(path))) changes.push({ path, before, after });
    }
  }
  const notes = leftOutNotes(session, [disk], unavailable);
  return { title: 'uncommitted changes', changes: changes.sort(byPath), notes, outside: new Set(), disk };
}

async function reportedPaths(session: Session, repository: Repository): Promise<string[]> {
  const git = withFiltersContained(session, repository);
  const args = ['status', '--porcelain', '-z', '--untracked-files=all', '--no-renames', '--ignore-submodules=all'];
  const rows = splitNul(await git.output([...args, '--', repository.folderPath || '.']));
  return [...new Set(rows.flatMap((row) => (row.endsWith('/') ? [] : (repository.toFolderPath(row.slice(3)) ?? []))))];
}

async function committedFiles(repository: Repository, disk: Checkpoint, wanted: Set<string>): Promise<CommittedFile[]> {
  const commit = disk.info.heads.find(([root]) => root === repository.root)?.[1].commit;
  if (!commit || wanted.size === 0) return [];
  const rows = splitNul(
    await repository.git.output(['ls-tree', '-r', '-z', '--full-tree', commit, '--', repository.folderPath || '.']),
  );
  return rows.flatMap((row) => {
    const path = row.slice(row.indexOf('\t') + 1);
    const [mode = '', type, oid = ''] = wanted.has(path) ? row.split(/[ \t]/) : [];
    return type === 'blob' ? [{ path, item: { mode: parseInt(mode, 8), oid } }] : [];
  });
}
