// What retention, forgetting and adopting do to the baseline.
import { paced } from '../../system/pacer';
import { isAtOrUnder } from '../../system/paths';
import { unlessDamaged } from '../access/repair';
import type { Baseline } from '../compare/baseline/baseline';
import { recordedBaseline, storeBaseline } from '../compare/baseline/load';
import { StoredBaseline } from '../compare/baseline/stored-baseline';
import { readHistory } from '../journal/journal';
import type { Session, Writer } from '../session/session';
import { versionsAt, type Version } from './versions';

/**
 * Call it before retention deletes lines from the journal, since the baseline is worked out from them. What is unreviewed
 * stays. Of the turns' work that has gone, only digests do, so that it is listed if it comes back.
 */
export async function expireInBaseline(writer: Writer, turns: Set<number>): Promise<void> {
  const history = readHistory(writer.store);
  const {
    baseline: { stored },
    isBehind,
  } = await recordedBaseline(writer, history);
  const staying = new Set(history.turns.filter(({ id }) => !turns.has(id)).map(({ key }) => key));
  const stays = ({ turn }: { turn: number }): boolean => staying.has(turn);
  const expired = (await stored.allMemories()).filter(
    ({ kept, shelved }) => !kept.every(stays) || shelved?.owners.some(stays) === false,
  );
  for (const { kept, shelved, ...memory } of expired)
    stored.remember(memory.path, {
      ...memory,
      kept: kept.filter(stays),
      shelved: shelved?.owners.some(stays) ? shelved : undefined,
    });
  if (stored.seen && (isBehind || expired.length > 0)) await storeBaseline(writer, stored);
}

/** The versions of these files that the stored baseline holds. */
export async function versionsInBaseline(session: Session, paths: string[]): Promise<Version[]> {
  const tree = readHistory(session.store).state.baseline?.tree;
  const stored = tree === undefined ? undefined : await unlessDamaged(StoredBaseline.load(session, tree), undefined);
  if (!stored) return [];
  const shelved = (await unlessDamaged(stored.allMemories(), [])).flatMap((memory) => memory.shelved ?? []);
  const pending = [...stored.pending.values(), ...shelved].flatMap(({ path, from = path, before, after }) => [
    ...(before ? [{ part: 'files', path: from, oid: before.oid }] : []),
    ...(after ? [{ part: 'files', path, oid: after.oid }] : []),
  ]);
  const seen = await versionsAt(session, stored.seen ? [stored.seen.id] : [], paths);
  return [...pending.filter(({ path }) => isAmong(path, paths)), ...[...seen.values()].flat()];
}

/** Nothing of these files is unreviewed afterwards, since there is nothing to compare them with. */
export async function forgetFilesInBaseline(writer: Writer, paths: string[]): Promise<void> {
  const { stored } = (await recordedBaseline(writer, readHistory(writer.store))).baseline;
  if (!stored.seen) return;
  for (const { path, from, before, after, owners } of [...stored.pending.values()]) {
    const [isGoing, isOldNameGoing] = [isAmong(path, paths), isAmong(from ?? path, paths)];
    if (isGoing || isOldNameGoing) stored.set(path, isGoing ? undefined : { path, after, owners });
    if (from !== undefined && isGoing && !isOldNameGoing) stored.set(from, { path: from, before, owners });
  }
  for (const { path } of await stored.allMemories()) if (isAmong(path, paths)) stored.remember(path, undefined);
  const seen = await versionsAt(writer, [stored.seen.id], paths);
  await unsee(
    stored,
    [...seen.values()].flat().map(({ path }) => path),
  );
  await storeBaseline(writer, stored, { byPerson: true });
}

/**
 * What the turns left in the folder stays unreviewed, and is read from there. A file whose accepted version they wrote
 * leaves the list. `written` has the paths of each blob that they brought, and `staying` the checkpoints that remain.
 */
export async function forgetTurnsInBaseline(
  writer: Writer,
  turns: number[],
  written: Map<string, string[]>,
  staying: string[],
): Promise<void> {
  const history = readHistory(writer.store);
  const { stored } = (await recordedBaseline(writer, history)).baseline;
  if (!stored.seen) return;
  const keys = new Set(history.turns.filter(({ id }) => turns.includes(id)).map(({ key }) => key));
  const isTheirs = ({ turn }: { turn: number }): boolean => keys.has(turn);
  const paths = new Set([...written.values()].flat());
  const memories = new Map((await stored.allMemories()).map((memory) => [memory.path, memory]));
  for (const { path, from = path, before, owners } of [...stored.pending.values()]) {
    if (!paths.has(path) && !paths.has(from)) continue;
    const isAccepted = written.has(before?.oid ?? '') || memories.get(path)?.kept.some(isTheirs) === true;
    if (isAccepted && owners.every(isTheirs)) stored.set(path, undefined);
    else stored.withhold(path);
  }
  for (const [path, memory] of memories) {
    if (!paths.has(path) && ![...memory.gone, ...memory.kept].some(isTheirs)) continue;
    const [gone = [], kept = []] = [memory.gone, memory.kept].map((pieces) =>
      pieces.filter((piece) => !isTheirs(piece)),
    );
    stored.remember(path, { path, gone, kept, versions: [] });
  }
  if (!staying.includes(stored.seen.id)) await unsee(stored, [...paths]);
  await storeBaseline(writer, stored, { byPerson: true });
}

/**
 * Call it before two journals are joined, and what it returns afterwards. The later folder's first checkpoint took the
 * earlier one's unreviewed lines for accepted, so they are made unreviewed again.
 */
export async function prepareToJoinBaselines(writer: Writer, last: Writer): Promise<() => Promise<void>> {
  const { baseline: own } = await recordedBaseline(writer, readHistory(writer.store));
  const { baseline: earlier } = await recordedBaseline(last, readHistory(last.store));
  await last.objects.flush();
  return async () => {
    if (own.stored.seen) await join(writer, own, earlier);
  };
}

async function join(writer: Writer, own: Baseline, earlier: Baseline): Promise<void> {
  for (const memory of await earlier.stored.allMemories())
    if (!(await own.stored.memoryOf(memory.path))) own.stored.remember(memory.path, memory);
  await paced(earlier.pending.values(), (file) => own.reopen(file, file.owners[0] ?? { turn: 0 }, false));
  await storeBaseline(writer, own.stored, { byPerson: true });
}

/** Makes the files unknown in the folder as it was last seen. */
async function unsee(stored: StoredBaseline, paths: string[]): Promise<void> {
  const { seen } = stored;
  const held: string[] = [];
  await paced(paths, async (path) => {
    if (await seen?.entry(path)) held.push(path);
  });
  const without = await seen?.edit({ files: held.map((path) => [path, undefined]) });
  // A mark inside a directory that is left out as a whole would replace that directory's.
  const unmarked: string[] = [];
  for (const path of held) if (await without?.knows(path)) unmarked.push(path);
  stored.seen = await without?.edit({ leftOut: unmarked.map((path) => [path, true]) });
  for (const path of held) if (stored.pending.has(path)) stored.leftOut.add(path);
}

function isAmong(path: string, named: string[]): boolean {
  return named.some((other) => isAtOrUnder(path, other));
}
