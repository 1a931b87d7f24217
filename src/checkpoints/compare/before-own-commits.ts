// What a checkout would hold without its own commits: the commit that it moved to, with their work taken out again.
import { notReachedFrom } from '../git/commits';
import type { Entry } from '../git/entry';
import { rawDifferences, type RawDifference } from '../git/raw-diff';
import type { Repository } from '../git/repository';
import type { TreeItem } from '../git/trees';
import type { CommitEvent } from '../model/commits';
import type { Session } from '../session/session';
import { checkedOut } from './checked-out';
import { mergeVersions } from './merge-versions';

/** A file as a blob of the repository (`item`), or as the result of a merge (`merged`). With neither, there is no file. */
export interface Version {
  item?: TreeItem;
  merged?: Entry;
}

/** A stretch of own work, from one commit to another. */
interface Work {
  base: string;
  id: string;
  isReset: boolean;
  /** Else it was rebased later, or dropped, or is on another branch. */
  isInHistory?: boolean;
}

/** Undefined if a commit is gone. Paths are the repository's. */
export async function differencesBetween(
  repository: Repository,
  from: string,
  to: string,
): Promise<Map<string, RawDifference> | undefined> {
  const args = ['diff-tree', '-r', '-z', '--no-renames', '--no-abbrev', from, to];
  const { ok, stdout } = await repository.git.run(args, { mayFail: true });
  return ok ? new Map(rawDifferences(stdout).map((row) => [row.path, row])) : undefined;
}

/**
 * For each path that own work changed: `committed`, its blob in `to`, and `without`, what is left once that work is out.
 * That is `overlap` where another's commit has since changed the same lines. `moved` is what differs from `from` to `to`.
 */
export async function beforeOwnCommits(
  session: Session,
  repository: Repository,
  { from, to, moved }: { from: string; to: string; moved: Map<string, RawDifference> },
  events: CommitEvent[],
): Promise<Map<string, { committed?: TreeItem; without: Version | 'overlap' }>> {
  const stretches = await workOf(repository, events, from, to);
  const found = new Map<string, { committed?: TreeItem; without: Version | 'overlap' }>();
  const isAllOwn = stretches.length === 1 && stretches[0]?.base === from && stretches[0].id === to;
  for (const { base, id, isReset, isInHistory } of stretches.reverse()) {
    const rows = isAllOwn ? moved : await differencesBetween(repository, base, id);
    // A file that is the same in `from` and `to` is not in `moved`, so its blob comes from what changed after this work.
    const needsLater = isInHistory && id !== to && [...(rows?.keys() ?? [])].some((path) => !moved.has(path));
    const later = needsLater ? await differencesBetween(repository, id, to) : undefined;
    const toMerge: (RawDifference & { current: Version })[] = [];
    for (const row of rows?.values() ?? []) {
      const { path, old, now } = row;
      const [move, known] = [moved.get(path), found.get(path)];
      if (!known && (isReset || !(move ?? isInHistory))) continue;
      const committed = known ? known.committed : move ? move.now : later?.has(path) ? later.get(path)?.now : now;
      const current = known?.without ?? { item: committed };
      if (current === 'overlap' || isItem(current, old)) continue;
      const isTakenOut = isItem(current, now) && (isInHistory === true || isReset || (move && sameItem(move.old, old)));
      if (isTakenOut) found.set(path, { committed, without: { item: old } });
      else toMerge.push({ ...row, current });
    }
    const side = (itemOf: (row: (typeof toMerge)[number]) => TreeItem | undefined): Promise<Map<string, Entry>> =>
      checkedOut(
        session,
        repository,
        toMerge.flatMap((row) => {
          const item = itemOf(row);
          return item ? { path: row.path, item } : [];
        }),
      );
    const [olds, nows, currents] = [
      await side(({ old }) => old),
      await side(({ now }) => now),
      await side(({ current }) => current.item),
    ];
    const starts = await side(({ path }) => (isInHistory || isReset ? undefined : moved.get(path)?.old));
    for (const { path, current } of toMerge) {
      const [old, now, start] = [olds.get(path), nows.get(path), starts.get(path)];
      const committed = found.has(path) ? found.get(path)?.committed : current.item;
      // A copy of a commit that the checkout had already, as on a release branch, is not in it as own work.
      if (start && oidOf(await mergeVersions(session, old, start, now)) === start.oid) continue;
      const merged = await mergeVersions(session, now, current.merged ?? currents.get(path), old);
      if (merged !== 'overlap') found.set(path, { committed, without: { merged } });
      else if (isInHistory) found.set(path, { committed, without: merged });
    }
  }
  return found;
}

/** Oldest first. A commit is taken in its latest form, and commits that follow each other are taken as one. */
async function workOf(repository: Repository, events: CommitEvent[], from: string, to: string): Promise<Work[]> {
  const all: Work[] = [];
  /** Those that are the whole of their commit. */
  const whole = new Map<string | undefined, Work>();
  for (const { kind, id, base, replaces } of events) {
    const earlier = whole.get(replaces);
    if (earlier && (kind === 'amend' || kind === 'rebase'))
      whole.set(id, Object.assign(earlier, { id, base: kind === 'rebase' ? (base ?? earlier.base) : earlier.base }));
    else if (base && kind !== 'rebase' && kind !== 'squash') {
      const work = { base, id, isReset: kind === 'reset' };
      all.push(work);
      if (kind === 'commit') whole.set(id, work);
    }
  }
  const ids = all.map(({ id }) => id);
  const [added, missing] = await Promise.all([
    notReachedFrom(repository, ids, [from]),
    notReachedFrom(repository, ids, [to]),
  ]);
  const joined: Work[] = [];
  for (const work of all.filter(({ id, isReset }) => isReset || added.has(id))) {
    const last = joined.at(-1);
    const isInHistory = !work.isReset && !missing.has(work.id);
    if (last?.id === work.base && !last.isReset && !work.isReset && (isInHistory || !last.isInHistory))
      Object.assign(last, { id: work.id, isInHistory });
    else joined.push({ ...work, isInHistory });
  }
  return joined;
}

export function isItem({ item, merged }: Version, other: TreeItem | undefined): boolean {
  return sameItem(merged ?? item, other);
}

function sameItem(a: TreeItem | undefined, b: TreeItem | undefined): boolean {
  return a?.oid === b?.oid && a?.mode === b?.mode;
}

function oidOf(merged: Entry | undefined | 'overlap'): string | undefined {
  return merged === 'overlap' ? undefined : merged?.oid;
}
