// Carries the earlier side of a change along with a move of its checkout, uncommitted edits and all.
import { isLink, sameEntry, type Entry } from '../git/entry';
import { isTrue, type Repository } from '../git/repository';
import type { TreeItem } from '../git/trees';
import { withAbsorbedEdits } from '../lines/absorbed';
import { MAX_LINEWISE_BYTES } from '../lines/lines';
import type { Session } from '../session/session';
import type { Version } from './before-own-commits';
import { checkedOut } from './checked-out';
import type { Change } from './comparison';
import { pairRenames } from './git-diff';
import { mergeVersions } from './merge-versions';

/** A change, and its file in the two commits. `path` is the repository's. */
export interface Moved {
  change: Change;
  path: string;
  old?: TreeItem;
  now?: TreeItem;
  /** Where the base is to go, if not all the way to `now`. */
  target?: Version;
}

export type Base = Entry | undefined | 'overlap';

/** A change is missing from the result if its base stays where it is. */
export async function movedBases(session: Session, repository: Repository, moved: Moved[]): Promise<Map<Change, Base>> {
  const modesCount = isTrue(repository.config.get('core.filemode') ?? 'true');
  const isBlobOf = (entry?: Entry, item?: TreeItem): boolean =>
    entry?.oid === item?.oid && (!modesCount || entry?.mode === item?.mode);
  // Nearly every file of a large move is just the commit's blob on both sides, and needs no checking out.
  const plain = new Set(
    moved.filter(
      ({ change, old, now, target }) => !target && isBlobOf(change.before, old) && isBlobOf(change.after, now),
    ),
  );
  const rest = moved.filter((file) => !plain.has(file));
  const side = (itemOf: (file: Moved) => TreeItem | undefined): Promise<Map<string, Entry>> =>
    checkedOut(
      session,
      repository,
      rest.flatMap((file) => {
        const item = itemOf(file);
        return item ? { path: file.path, item } : [];
      }),
    );
  const [olds, nows] = [await side(({ old }) => old), await side(({ now }) => now)];
  const targets = await side(({ target }) => target?.item);

  const bases = new Map<Change, Base>([...plain].map(({ change }) => [change, change.after]));
  let renames: Change[] | undefined;
  for (const file of rest) {
    const { change, path } = file;
    const { before, after } = change;
    const [old, now] = [olds.get(path), nows.get(path)];
    if ((file.old && !old) || (file.now && !now) || (file.target?.item && !targets.has(path))) continue;
    // A file may lie on disk as its blob, although a fresh checkout would convert it.
    const committed = isBlobOf(after, file.now) ? after : now;
    const target = file.target ? (file.target.merged ?? targets.get(path)) : committed;
    if (!(await hasReached(session, after, old, committed)) && !(await hasReached(session, after, old, target)))
      continue;
    const ancestor = isBlobOf(before, file.old) ? before : old;
    let base = await carried(session, ancestor, before, target);
    if (base === 'overlap' && !target && !file.target) {
      // The commit may hold the uncommitted edit under the file's new name.
      renames ??= await pairRenames(
        session,
        moved.map((each) => each.change),
      );
      const renamed = renames.find(({ from }) => from === change.path)?.after;
      if (renamed && sameEntry(await entryOf(carried(session, ancestor, before, renamed)), renamed)) base = undefined;
    }
    bases.set(change, base);
  }
  return bases;
}

/** False after `reset --soft` or `rm --cached`, which move the checkout and not the disk. */
async function hasReached(session: Session, disk?: Entry, old?: Entry, now?: Entry): Promise<boolean> {
  if (!now) return disk === undefined;
  const reached = now === disk ? disk : await mergeVersions(session, old, disk, now);
  return reached === 'overlap' || sameEntry(reached, disk);
}

/** `edited` with the move from `old` to `now`, where an edit that `now` holds too is no overlap. */
export async function carried(session: Session, old?: Entry, edited?: Entry, now?: Entry): Promise<Base> {
  const merged = await mergeVersions(session, old, edited, now);
  if (merged !== 'overlap' || !edited || !now || [old ?? now, edited, now].some(isLink)) return merged;
  const [base, ours, theirs] = await Promise.all(
    [old, edited, now].map(async (entry) =>
      entry ? session.objects.readUpTo(entry.oid, MAX_LINEWISE_BYTES) : Buffer.alloc(0),
    ),
  );
  const absorbed = base && ours && theirs && (base.equals(ours) ? base : withAbsorbedEdits(base, ours, theirs));
  if (!absorbed) return merged;
  return mergeVersions(session, { ...(old ?? edited), oid: session.objects.write('blob', absorbed) }, edited, now);
}

async function entryOf(base: Promise<Base>): Promise<Entry | undefined> {
  const settled = await base;
  return settled === 'overlap' ? undefined : settled;
}
