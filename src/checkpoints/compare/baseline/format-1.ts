// Format 1 had marks in place of a baseline. Its newest turn starts unreviewed, less what was marked in it.
import { digest } from '../../../system/files';
import { DamagedObject } from '../../git/object-format';
import type { History } from '../../journal/history';
import type { JournalLine } from '../../journal/records';
import { diffBytes } from '../../lines/hunks';
import { addedBy } from '../../lines/pending/pending';
import type { Turn } from '../../model/history';
import type { Change } from '../comparison';
import { contentsOf } from '../contents';
import { pairRenames } from '../git-diff';
import { compareScope } from '../scopes';
import type { Baseline } from './baseline';
import { Replay } from './replay';

/** Follows those of a whole journal's lines that format 1 wrote, and returns the rest. */
export async function replayFormat1(
  baseline: Baseline,
  history: History,
  lines: JournalLine[],
): Promise<JournalLine[]> {
  const end = baseline.session.store.isCurrent ? lines.findIndex(({ type }) => type === 'migrated') + 1 : lines.length;
  const endedAt = lines[end - 1]?.at ?? 0;
  const old = history.turns.filter(({ startedAt }) => startedAt <= endedAt);
  const newest = old.findLast(({ files, endedAt: at = Infinity }) => files > 0 && at <= endedAt);
  const first = old.find((turn) => turn === newest || (turn.endedAt ?? Infinity) > endedAt);
  const replayed = lines.slice(0, end).filter(({ at }) => at >= (first?.startedAt ?? Infinity));
  await new Replay(baseline, history).follow(replayed);
  if (newest && history.marks.size > 0)
    await keepMarked(baseline, history, newest).catch((error: unknown) => {
      if (!(error instanceof DamagedObject)) throw error;
    });
  return lines.slice(end);
}

async function keepMarked(baseline: Baseline, history: History, turn: Turn): Promise<void> {
  const { session } = baseline;
  const { changes } = await compareScope(session, history, { kind: 'turn', turn: turn.id, withCommits: false });
  const paths = new Set([...history.marks.values()].map(({ path }) => path));
  for (const change of (await pairRenames(session, changes)).filter(({ path }) => paths.has(path))) {
    const { path, before, after } = change;
    if (history.marks.has(`${before?.oid.slice(0, 16) ?? ''} ${after?.oid.slice(0, 16) ?? ''} ${path}`))
      await baseline.accept(change);
    else {
      const hunks = (await hunkKeys(baseline, change)).flatMap((key, i) => (history.marks.has(key) ? i + 1 : []));
      if (hunks.length > 0) await baseline.accept(change, hunks);
    }
  }
}

async function hunkKeys({ session }: Baseline, change: Change): Promise<string[]> {
  const contents = await contentsOf(session, change);
  const diff = contents && diffBytes(contents.before, contents.after);
  if (typeof diff !== 'object') return [];
  return diff.hunks.map((hunk) =>
    digest(
      JSON.stringify([change.path, change.before?.oid, hunk.beforeStart, hunk.beforeLines, addedBy(hunk, diff.after)]),
    ),
  );
}
