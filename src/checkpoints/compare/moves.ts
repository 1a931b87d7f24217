// A pull, merge, switch or reset between a scope's two sides is nobody's edit. Its own commits are its work, if asked.
import { byPath } from '../../system/paths';
import { sameEntry, type Entry } from '../git/entry';
import { groupByRepository, type Head, type Repository } from '../git/repository';
import { ownCommits, type CommitEvent, type Correction } from '../model/commits';
import type { Note } from '../model/notes';
import type { ScopeName } from '../model/points';
import type { Checkpoint } from '../session/checkpoint';
import type { Session } from '../session/session';
import { beforeOwnCommits, differencesBetween, isItem } from './before-own-commits';
import type { Change } from './comparison';
import { pairRenames } from './git-diff';
import { movedBases, type Base, type Moved } from './moved-bases';

export interface Move {
  root: string;
  from: string;
  to: string;
}

interface Sides {
  before: Checkpoint;
  after: Checkpoint;
}

export interface Corrected {
  changes: Change[];
  /** The work in own commits that `changes` leaves out. */
  committed: Change[];
  notes: Note[];
}

/** Where a move leaves the base of each change that it touches. */
interface Bases {
  /** After the whole move. */
  moved: Map<Change, Base>;
  /** After all of it but the own commits, for the files that those changed. */
  own: Map<Change, Base>;
  isOnlyOwn: boolean;
}

/** A repository with no commit on one side has not moved. */
export function movesBetween(before: Checkpoint, after: Checkpoint): Move[] {
  const earlier = new Map<string, Head>(before.info.heads);
  return after.info.heads.flatMap(([root, { commit: to }]) => {
    const from = earlier.get(root)?.commit;
    return from && to && from !== to ? [{ root, from, to }] : [];
  });
}

/** Moves the base of each change along with its checkout, and notes what that hid. `events` are the scope's own. */
export async function correctForMoves(
  session: Session,
  sides: Sides,
  changes: Change[],
  options: Correction & { scope: ScopeName; events?: CommitEvent[] },
): Promise<Corrected> {
  const { exact = false, withCommits = session.settings.withCommits, scope, events = [] } = options;
  const byRoot = groupByRepository(
    sides.after.info.heads.map(([root]) => root),
    changes,
    ({ path }) => path,
  );
  const moves = new Map(movesBetween(sides.before, sides.after).map((move) => [move.root, move]));
  const corrected = new Map(changes.map((change) => [change, change]));
  const committed: Change[] = [];
  const notes: Note[] = [];
  const count = async (some: Change[]): Promise<number> => (await pairRenames(session, some)).length;
  for (const [root, { commit = '' }] of sides.after.info.heads) {
    const own = events.filter((event) => event.root === root);
    const commits = ownCommits(own);
    const move = moves.get(root);
    if (!move && commits.length === 0) continue;
    const repository = move && !exact ? await session.repository(root) : undefined;
    const bases =
      move && repository && (await basesAfter(session, repository, move, sides, byRoot.get(root) ?? [], own));
    const sorted = sortOut(bases, withCommits);
    for (const [change, shown] of sorted.shown) corrected.set(change, shown);
    if (!withCommits) committed.push(...sorted.committed);
    const files = await count(sorted.committed);
    const hidden = await count(withCommits ? sorted.brought : sorted.hidden);
    const isOnlyOwn = !move || (bases ? bases.isOnlyOwn : isUnbroken(own, move));
    notes.push({
      kind: 'checkout-moved',
      ...(move ?? { root, from: commit, to: commit }),
      scope,
      hidden,
      commitsGone: move !== undefined && !exact && !bases,
      paths: sorted.overlapping,
      ...(commits.length + files > 0 && {
        own: {
          commits,
          files,
          isIncluded: withCommits || exact,
          isWholeMove: isOnlyOwn,
          brought: withCommits ? hidden : await count(sorted.brought),
          split: sorted.split,
        },
      }),
    });
  }
  const shown = [...corrected.values()].filter((change) => !sameEntry(change.before, change.after));
  return {
    changes: corrected.size > changes.length ? shown.sort(byPath) : shown,
    committed: committed.sort(byPath),
    notes,
  };
}

/** What the two kinds of base mean for each change. */
function sortOut(
  bases: Bases | undefined,
  withCommits: boolean,
): { shown: Map<Change, Change> } & Record<'committed' | 'hidden' | 'brought', Change[]> &
  Record<'overlapping' | 'split', string[]> {
  const { moved = new Map<Change, Base>(), own = new Map<Change, Base>() } = bases ?? {};
  const shown = new Map<Change, Change>();
  const [committed, hidden, brought]: [Change[], Change[], Change[]] = [[], [], []];
  const [overlapping, split]: [string[], string[]] = [[], []];
  for (const change of new Set([...moved.keys(), ...own.keys()])) {
    const settled = (base: Base): Entry | undefined => (base === 'overlap' ? change.before : base);
    const afterMove = moved.has(change) ? moved.get(change) : change.before;
    const afterOthers = own.has(change) ? own.get(change) : afterMove;
    const [plain, whole] = [settled(afterMove), settled(afterOthers)];
    const isCommitted = own.has(change) && (afterMove === 'overlap' || !sameEntry(plain, whole));
    shown.set(
      change,
      withCommits ? { ...change, before: whole, ...(isCommitted && { isCommitted }) } : { ...change, before: plain },
    );
    if (!sameEntry(plain, whole) && !sameEntry(whole, change.after))
      committed.push({ path: change.path, before: whole, after: plain });
    if (!sameEntry(plain, change.before)) hidden.push(change);
    if (!sameEntry(whole, change.before)) brought.push(change);
    if ((withCommits ? afterOthers : afterMove) !== 'overlap') continue;
    overlapping.push(change.path);
    if (!withCommits && own.has(change)) split.push(change.path);
  }
  return { shown, committed, hidden, brought, overlapping, split };
}

/** Undefined if a commit is gone. */
async function basesAfter(
  session: Session,
  repository: Repository,
  { from, to }: Move,
  sides: Sides,
  changes: Change[],
  events: CommitEvent[],
): Promise<Bases | undefined> {
  const rows = await differencesBetween(repository, from, to);
  if (!rows) return undefined;
  const byFile = new Map(changes.map((change) => [repository.toRepositoryPath(change.path), change]));
  const all = [...rows.values()].flatMap((row): Moved[] => {
    const change = byFile.get(row.path);
    return change ? [{ change, ...row }] : [];
  });
  const worked = await beforeOwnCommits(session, repository, { from, to, moved: rows }, events);
  const own = new Map<Change, Base>();
  const partly: Moved[] = [];
  let isOnlyOwn = [...rows.keys()].every((path) => worked.has(path));
  for (const [path, { committed: now, without }] of worked) {
    const old = rows.has(path) ? rows.get(path)?.old : now;
    const isAsBefore = without !== 'overlap' && isItem(without, old);
    isOnlyOwn &&= isAsBefore;
    // An own commit that took out again what a pull had brought leaves the file as it was.
    const change =
      byFile.get(path) ?? (isAsBefore || rows.has(path) ? undefined : await unchanged(repository, sides, path));
    if (!change) continue;
    own.set(change, without === 'overlap' ? without : change.before);
    if (without !== 'overlap' && !isAsBefore) partly.push({ change, path, old, now, target: without });
  }
  for (const [change, base] of await movedBases(session, repository, partly)) own.set(change, base);
  return { moved: await movedBases(session, repository, all), own, isOnlyOwn };
}

/** A file that both sides know, and have alike. */
async function unchanged(repository: Repository, sides: Sides, inRepository: string): Promise<Change | undefined> {
  const path = repository.toFolderPath(inRepository);
  if (path === undefined || !(await sides.before.knows(path)) || !(await sides.after.knows(path))) return undefined;
  const [before, after] = [await sides.before.entry(path), await sides.after.entry(path)];
  return sameEntry(before, after) ? { path, before, after } : undefined;
}

/** Whether the events alone lead from one end of the move to the other. */
function isUnbroken(events: CommitEvent[], { from, to }: Move): boolean {
  return [from, ...events.map(({ id }) => id)].every((id, i) => id === (events[i]?.base ?? to));
}
