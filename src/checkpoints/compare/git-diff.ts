// What git works out from trees made for the purpose: renames, line counts, hunks and patches.
import { nameOf, splitNul } from '../../system/paths';
import type { RunOptions } from '../git/git';
import { DamagedObject, EMPTY_BLOB, EMPTY_TREE } from '../git/object-format';
import { FILE, type TreeEdit, type TreeItem } from '../git/trees';
import type { Hunk } from '../model/changes';
import type { Session } from '../session/session';
import type { Change } from './comparison';

/** Beyond this many added by this many deleted files, only unedited renames are found. */
const RENAME_LIMIT = '-l400';
/** Makes git take every file for binary, so that it compares no lines. */
const WHOLE_FILES = 'core.bigFileThreshold=1';

export interface LineCounts {
  added: number;
  removed: number;
  binary: boolean;
}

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
      renamed
        .set(from.path, undefined)
        .set(to.path, { ...to, from: from.path, before: from.before, doubt: to.doubt ?? from.doubt });
  }
  return changes.flatMap((change) => (renamed.has(change.path) ? (renamed.get(change.path) ?? []) : change));
}

export async function countLines(session: Session, changes: Change[]): Promise<LineCounts[]> {
  const counts = changes.map((): LineCounts => ({ added: 0, removed: 0, binary: false }));
  for (const row of splitNul(await diffTrees(session, numbered(changes), ['--numstat', '-z']))) {
    const [added, removed, name] = row.split('\t');
    counts[Number(name)] = { added: Number(added) || 0, removed: Number(removed) || 0, binary: added === '-' };
  }
  return counts;
}

export async function hunksByGit(session: Session, change: Change): Promise<Hunk[]> {
  const patch = (await diffTrees(session, numbered([change]), ['-p', '-U0'])).toString('latin1');
  return Array.from(patch.matchAll(/\n@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/g), (match) => {
    const [beforeLines, afterLines] = [Number(match[2] ?? 1), Number(match[4] ?? 1)];
    // Git counts from 1, but names the line before for a side that has none.
    const start = (line: string | undefined, lines: number): number => Number(line) - Math.min(lines, 1);
    return {
      beforeStart: start(match[1], beforeLines),
      beforeLines,
      afterStart: start(match[3], afterLines),
      afterLines,
    };
  });
}

export async function streamPatch(
  session: Session,
  changes: Change[],
  whole: boolean,
  onData: RunOptions['onData'],
): Promise<void> {
  await diffTrees(session, changes, ['-p', '--binary', '-M', RENAME_LIMIT], {
    onData,
    config: whole ? [WHOLE_FILES] : [],
  });
}

/** Each under its number and as a plain file, so that only content is compared. */
function numbered(changes: Change[]): Change[] {
  const plain = (item?: TreeItem): TreeItem | undefined => item && { mode: FILE, oid: item.oid };
  return changes.map(({ before, after }, i) => ({ path: String(i), before: plain(before), after: plain(after) }));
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
