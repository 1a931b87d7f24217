// A pull, merge, switch, reset or commit between a scope's two sides is nobody's edit.
import { sameEntry, type Entry } from '../git/entry';
import { rawDifferences, type RawDifference } from '../git/raw-diff';
import { groupByRepository, isTrue, type Head, type Repository } from '../git/repository';
import type { TreeItem } from '../git/trees';
import type { Note } from '../model/notes';
import type { ScopeName } from '../model/points';
import type { Checkpoint } from '../session/checkpoint';
import type { Session } from '../session/session';
import { checkedOut, type CommittedFile } from './checked-out';
import type { Change } from './comparison';
import { pairRenames } from './git-diff';
import { mergeVersions } from './merge-versions';

export interface Move {
  root: string;
  from: string;
  to: string;
}

/** A change, and its file in the two commits. */
interface Moved extends RawDifference {
  change: Change;
}

/** A repository with no commit on one side has not moved. */
export function movesBetween(before: Checkpoint, after: Checkpoint): Move[] {
  const earlier = new Map<string, Head>(before.info.heads);
  return after.info.heads.flatMap(([root, { commit: to }]) => {
    const from = earlier.get(root)?.commit;
    return from && to && from !== to ? [{ root, from, to }] : [];
  });
}

/** Moves the base of each change along with its checkout, and notes what that hid. */
export async function correctForMoves(
  session: Session,
  sides: { before: Checkpoint; after: Checkpoint },
  changes: Change[],
  { exact, scope }: { exact?: boolean; scope: ScopeName },
): Promise<{ changes: Change[]; notes: Note[] }> {
  const byRoot = groupByRepository(
    sides.after.info.heads.map(([root]) => root),
    changes,
    ({ path }) => path,
  );
  const bases = new Map<Change, Entry | undefined>();
  const notes: Note[] = [];
  for (const move of movesBetween(sides.before, sides.after)) {
    const repository = exact ? undefined : await session.repository(move.root);
    const own = byRoot.get(move.root) ?? [];
    const moved = repository && (await movedAmong(repository, move, own));
    const overlapping: string[] = [];
    const rebased: Change[] = [];
    for (const [change, base] of repository && moved ? await movedBases(session, repository, moved) : []) {
      if (base === 'overlap') overlapping.push(change.path);
      else if (!sameEntry(base, change.before)) {
        bases.set(change, base);
        rebased.push(change);
      }
    }
    const hidden = (await pairRenames(session, rebased)).length;
    notes.push({ kind: 'checkout-moved', ...move, scope, hidden, commitsGone: !exact && !moved, paths: overlapping });
  }
  const corrected = changes.map((change) => (bases.has(change) ? { ...change, before: bases.get(change) } : change));
  return { changes: corrected.filter((change) => !sameEntry(change.before, change.after)), notes };
}

/** Undefined if a commit is gone. */
async function movedAmong(repository: Repository, move: Move, changes: Change[]): Promise<Moved[] | undefined> {
  const { ok, stdout } = await repository.git.run(
    ['diff-tree', '-r', '-z', '--no-renames', '--no-abbrev', move.from, move.to],
    { mayFail: true },
  );
  if (!ok) return undefined;
  const byPath = new Map(changes.map((change) => [repository.toRepositoryPath(change.path), change]));
  return rawDifferences(stdout).flatMap((row) => {
    const change = byPath.get(row.path);
    return change ? [{ change, ...row }] : [];
  });
}

async function movedBases(
  session: Session,
  repository: Repository,
  moved: Moved[],
): Promise<Map<Change, Entry | undefined | 'overlap'>> {
  const modesCount = isTrue(repository.config.get('core.filemode') ?? 'true');
  const isBlobOf = (entry?: Entry, item?: TreeItem): boolean =>
    entry?.oid === item?.oid && (!modesCount || entry?.mode === item?.mode);
  // Nearly every file of a large move is just the commit's blob on both sides, and needs no checking out.
  const plain = new Set(
    moved.filter(({ change, old, now }) => isBlobOf(change.before, old) && isBlobOf(change.after, now)),
  );
  const rest = moved.filter((file) => !plain.has(file));
  const side = (name: 'old' | 'now'): CommittedFile[] =>
    rest.flatMap(({ path, [name]: item }) => (item ? [{ path, item }] : []));
  const [olds, nows] = [
    await checkedOut(session, repository, side('old')),
    await checkedOut(session, repository, side('now')),
  ];

  const bases = new Map<Change, Entry | undefined | 'overlap'>([...plain].map(({ change }) => [change, change.after]));
  for (const file of rest) {
    const { before, after } = file.change;
    const [old, now] = [olds.get(file.path), nows.get(file.path)];
    if ((file.old && !old) || (file.now && !now)) continue;
    const asCommitted = isBlobOf(after, file.now);
    const reached = asCommitted ? after : await mergeVersions(session, old, after, now);
    const droppedButThere = !now && after !== undefined;
    // As after `reset --soft` or `rm --cached`: the move never reached the disk.
    if (droppedButThere || (reached !== 'overlap' && !sameEntry(reached, after))) continue;
    // A file may lie on disk as its blob, although a fresh checkout would convert it.
    const target = asCommitted ? after : now;
    bases.set(file.change, await mergeVersions(session, isBlobOf(before, file.old) ? before : old, before, target));
  }
  return bases;
}
