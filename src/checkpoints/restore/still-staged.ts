import { ownerOf } from '../git/repository';
import { repositoryAt } from '../git/repository-location';
import type { Note } from '../model';
import { ancestorsOf, splitNul } from '../paths';
import { some } from '../phrases';
import type { Session } from '../store/session';
import type { Step } from './step';

/** The index never moves, so the next commit would still take a change that was staged before it was reverted. */
export async function stagedNotes(session: Session, steps: Step[]): Promise<Note[]> {
  const directories = new Set(steps.flatMap(({ path }) => ancestorsOf(path)));
  const roots = ['', ...[...directories].filter((directory) => repositoryAt(`${session.store.folder}/${directory}`))];
  const repositories = (await Promise.all(roots.map((root) => session.repository(root)))).flatMap(
    (found) => found ?? [],
  );
  const paths: string[] = [];
  for (const repository of repositories) {
    const own = steps.filter(({ path }) => ownerOf(repositories, path) === repository);
    if (own.length === 0) continue;
    const args = ['diff', '--cached', '--raw', '-z', '--no-abbrev', '--no-renames', '--ignore-submodules'];
    const fields = splitNul((await repository.git.run(args, { mayFail: true })).stdout);
    const staged = new Map(fields.map((field, i) => [field, i % 2 ? fields[i - 1]?.split(' ')[3] : undefined]));
    for (const { path, to } of own) {
      const oid = staged.get(repository.toRepositoryPath(path));
      if (oid && (to ? oid !== to.oid : !/^0+$/.test(oid))) paths.push(path);
    }
  }
  const message = `A change to ${some(paths)} is still staged, and the next commit would take it. Unstage it with git restore --staged.`;
  return paths.length > 0 ? [{ kind: 'still-staged', message, paths }] : [];
}
