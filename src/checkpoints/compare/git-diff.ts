// Renames and binary patches, which git works out from two trees that hold only the changed files.
import { nameOf, splitNul } from '../../system/paths';
import type { RunOptions } from '../git/git';
import { DamagedObject, EMPTY_BLOB, EMPTY_TREE } from '../git/object-format';
import type { TreeEdit } from '../git/trees';
import type { Session } from '../session/session';
import type { Change } from './comparison';

/** Beyond this many added by this many deleted files, only unedited renames are found. */
const RENAME_LIMIT = '-l400';
/** The first spares git reading a large file to test it. The second also holds for a file read to pair a rename. */
const ALL_BINARY = ['core.bigFileThreshold=1', 'diff.default.binary=true'];

export async function pairRenames(session: Session, changes: Change[]): Promise<Change[]> {
  const added = new Map(changes.filter((change) => !change.before).map((change) => [change.path, change]));
  const deleted = new Map(changes.filter((change) => !change.after).map((change) => [change.path, change]));
  if (added.size === 0 || deleted.size === 0) return changes;
  const output = await diffTrees(
    session,
    [...added.values(), ...deleted.values()],
    ['-M', RENAME_LIMIT, '--diff-filter=R', '--name-status', '-z'],
  );
  const fields = splitNul(output);
  const renamed = new Map<string, Change | undefined>();
  for (let i = 0; i < fields.length; i += 3) {
    const [from, to] = [deleted.get(fields[i + 1] ?? ''), added.get(fields[i + 2] ?? '')];
    // All empty files are alike, so only its name can show that one moved.
    if (from && to && (to.after?.oid !== EMPTY_BLOB || nameOf(from.path) === nameOf(to.path)))
      renamed.set(from.path, undefined).set(to.path, {
        ...to,
        from: from.path,
        similarity: Number(fields[i]?.slice(1)),
        before: from.before,
        doubt: to.doubt ?? from.doubt,
      });
  }
  return changes.flatMap((change) => (renamed.has(change.path) ? (renamed.get(change.path) ?? []) : change));
}

/** Without `force`, git prints a binary patch only for content that it takes for binary. */
export async function streamBinaryPatch(
  session: Session,
  changes: Change[],
  { force }: { force: boolean },
  onData: RunOptions['onData'],
): Promise<void> {
  await diffTrees(session, changes, ['-p', '--binary', '-M', RENAME_LIMIT], {
    onData,
    config: force ? ALL_BINARY : [],
  });
}

async function diffTrees(
  session: Session,
  changes: Change[],
  args: string[],
  options: Pick<RunOptions, 'onData'> & { config?: string[] } = {},
): Promise<Buffer> {
  if (changes.length === 0) return Buffer.alloc(0);
  const before = await session.trees.edit(
    EMPTY_TREE,
    changes.flatMap((change): TreeEdit[] => (change.before ? [[change.from ?? change.path, change.before]] : [])),
  );
  const after = await session.trees.edit(
    EMPTY_TREE,
    changes.flatMap((change): TreeEdit[] => (change.after ? [[change.path, change.after]] : [])),
  );
  await session.objects.flush();
  const git = session.shadow.with({ config: ['core.quotePath=false', ...(options.config ?? [])] });
  const { ok, stdout } = await git.run(['diff-tree', '-r', ...args, before, after], {
    onData: options.onData,
    mayFail: true,
  });
  if (ok) return stdout;
  const sizes = await session.objects.sizes(
    changes.flatMap((change) => [change.before?.oid ?? [], change.after?.oid ?? []].flat()),
  );
  throw new DamagedObject(sizes.includes(undefined) ? 'missing' : 'corrupt');
}
