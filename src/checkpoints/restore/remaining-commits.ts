import { listCommits, notReachedFrom, type CommitFacts } from '../git/commits';
import type { OwnCommit } from '../model/commits';
import type { Note } from '../model/notes';
import type { Session } from '../session/session';

/** How far back from HEAD the commits are looked for. */
const MOST_COMMITS = 2000;

type MoveNote = Note & { kind: 'checkout-moved' };

/** HEAD never moves, so the commits whose work a plan takes out of the files are still in the history. */
export async function remainingCommits(session: Session, notes: Note[], isPart: boolean): Promise<Note[]> {
  const moves = notes.filter(
    (note): note is MoveNote => note.kind === 'checkout-moved' && note.own?.isIncluded === true,
  );
  const found: Note[] = [];
  for (const root of new Set(moves.map((move) => move.root))) {
    const repository = await session.repository(root);
    const own = moves.filter((move) => move.root === root);
    const line = repository
      ? await listCommits(repository, ['HEAD'], ['--topo-order', `--max-count=${MOST_COMMITS}`])
      : [];
    const byId = new Map(own.flatMap((move) => move.own?.commits ?? []).map((commit) => [commit.id, commit]));
    const commits = line.flatMap(({ id }) => byId.get(id) ?? []).reverse();
    if (!repository || commits.length === 0) continue;
    const isPushed =
      (
        await notReachedFrom(
          repository,
          commits.map(({ id }) => id),
          ['--remotes'],
        )
      ).size < commits.length;
    found.push({
      kind: 'commits-remain',
      root,
      commits,
      drop: isPart || isPushed ? undefined : wayToDrop(own, commits, line),
      paths: [],
    });
  }
  return found;
}

/** `commits` are oldest first, and `line` is HEAD's history, newest first. */
function wayToDrop(
  [move, ...others]: MoveNote[],
  commits: OwnCommit[],
  line: CommitFacts[],
): (Note & { kind: 'commits-remain' })['drop'] {
  // This also undoes an amend or a squash of earlier commits.
  if (move?.own?.isWholeMove && others.length === 0 && move.to === line[0]?.id)
    return { how: 'reset', base: move.from };
  const position = line.findIndex(({ id }) => id === commits[0]?.id);
  const base = line[position]?.parents[0];
  if (!base || commits.some(({ isAmended }) => isAmended)) return undefined;
  return { how: position === commits.length - 1 ? 'reset' : 'rebase', base };
}
