// Keeping moves lines into the baseline. It writes nothing in the folder, and is no operation.
import { Failure } from '../../system/faults';
import { paced } from '../../system/pacer';
import { withWriter } from '../access/access';
import { checkSeal } from '../access/repair';
import type { Baseline } from '../compare/baseline/baseline';
import { currentBaseline, storeBaseline } from '../compare/baseline/load';
import { unreviewedChanges } from '../compare/baseline/unreviewed';
import { selectChanges, type Change } from '../compare/comparison';
import { contentsOf } from '../compare/contents';
import { pairRenames } from '../compare/git-diff';
import { compareScope } from '../compare/scopes';
import { sameEntry } from '../git/entry';
import { readHistory } from '../journal/journal';
import { findHunk, hunkKey } from '../lines/hunk-key';
import { diffBytes } from '../lines/hunks';
import type { BaselineMove, KeepRequest, Kept, ShownFile } from '../model/review';
import type { Session, Writer } from '../session/session';
import type { Store } from '../store/store';

/** `hunks` count from 1. */
interface Chosen {
  change: Change;
  hunks?: number[];
}

export function keep(store: Store, request: KeepRequest): Promise<Kept> {
  const { scope, paths, hunks = [], files, takeBack } = request;
  if (scope.kind === 'versus') throw new Failure({ kind: 'only-for-reading' });
  return withWriter(store, async (writer) => {
    checkSeal(writer);
    const history = readHistory(store);
    const comparison = await compareScope(writer, history, scope);
    const baseline = comparison.baseline ?? (await currentBaseline(writer, history, comparison.present));
    const changes = await pairRenames(writer, comparison.changes);
    const { chosen, stale } = files
      ? await asShown(writer, changes, files)
      : { chosen: await asNamed(writer, selectChanges(comparison, changes, paths), hunks), stale: [] };
    const owner = { turn: (comparison.range.turns.at(-1) ?? history.turns.at(-1))?.key ?? 0 };
    const moves: BaselineMove[] = [];
    await paced(chosen, async ({ change, hunks: numbers }) => {
      if (takeBack) await baseline.reopen(change, owner, scope.kind !== 'turn', numbers);
      else moves.push(...(await acceptNoting(baseline, change, numbers)));
      await writer.objects.flushIfFull();
    });
    if (takeBack ?? moves.length > 0) await storeBaseline(writer, baseline.stored, { byPerson: true });
    return { moves, stale, left: (await pairRenames(writer, unreviewedChanges(baseline))).length };
  });
}

/** Returns the paths that stay kept, since their earlier version has been deleted from the store meanwhile. */
export function reopenKept(store: Store, moves: BaselineMove[]): Promise<string[]> {
  return withWriter(store, async (writer) => {
    checkSeal(writer);
    const baseline = await currentBaseline(writer, readHistory(store));
    const held = await heldAmong(
      writer,
      moves.flatMap(({ before, after }) => [before?.oid ?? [], after?.oid ?? []].flat()),
    );
    const isHeld = ({ before, after }: BaselineMove): boolean =>
      [before, after].every((side) => !side || held.has(side.oid));
    await paced(moves.filter(isHeld).reverse(), (move) => baseline.reopen(move, { turn: move.turn }, false));
    await storeBaseline(writer, baseline.stored, { byPerson: true });
    return moves.filter((move) => !isHeld(move)).map(({ path }) => path);
  });
}

async function acceptNoting(baseline: Baseline, change: Change, hunks?: number[]): Promise<BaselineMove[]> {
  const path = baseline.locate(change);
  const was = baseline.pending.get(path);
  await baseline.accept(change, hunks);
  const now = baseline.pending.get(path);
  const after = now ? now.before : was?.after;
  const from = was?.from === now?.from ? undefined : was?.from;
  if (!was || (from === undefined && sameEntry(was.before, after))) return [];
  return [{ path, from, before: was.before, after, turn: was.owners[0]?.turn ?? 0 }];
}

async function asNamed(session: Session, changes: Change[], hunks: number[]): Promise<Chosen[]> {
  const [change, second] = changes;
  if (hunks.length === 0) return changes.map((each) => ({ change: each }));
  if (!change || second) throw new Failure({ kind: 'hunk-of-many-files', files: changes.length });
  const { length } = await keysOf(session, change);
  const unknown = hunks.find((number) => number > length);
  if (unknown !== undefined) throw new Failure({ kind: 'no-hunk', path: change.path, hunk: unknown, hunks: length });
  return [{ change, hunks }];
}

async function asShown(
  writer: Writer,
  changes: Change[],
  files: ShownFile[],
): Promise<{ chosen: Chosen[]; stale: string[] }> {
  const byFile = new Map(changes.map((change) => [change.path, change]));
  const outdated = files.flatMap(({ path, afterId }) =>
    afterId === byFile.get(path)?.after?.oid ? [] : (afterId ?? []),
  );
  const held = await heldAmong(writer, outdated);
  const [chosen, stale]: [Chosen[], string[]] = [[], []];
  await paced(files, async ({ path, afterId, hunks }) => {
    const change = byFile.get(path);
    if (!change) return;
    if (hunks) {
      const keys = await keysOf(writer, change);
      const numbers = hunks.map((key) => (findHunk(keys, key) ?? -1) + 1);
      if (numbers.includes(0)) stale.push(path);
      else chosen.push({ change, hunks: numbers });
    } else if (afterId === change.after?.oid) chosen.push({ change });
    else if (change.after && afterId && held.has(afterId))
      chosen.push({ change: { ...change, after: { ...change.after, oid: afterId } } });
    else stale.push(path);
  });
  return { chosen, stale };
}

async function keysOf(session: Session, change: Change): Promise<string[]> {
  const contents = await contentsOf(session, change);
  const diff = contents && diffBytes(contents.before, contents.after);
  return typeof diff === 'object' ? diff.hunks.map((hunk) => hunkKey(diff, hunk)) : [];
}

async function heldAmong({ objects }: Session, oids: string[]): Promise<Set<string>> {
  const sizes = await objects.sizes(oids);
  return new Set(oids.filter((_, i) => sizes[i] !== undefined));
}
