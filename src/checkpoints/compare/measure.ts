import type { Entry } from '../git/entry';
import { compareLines, linesOf, looksBinary, MAX_LINEWISE_BYTES } from '../lines/lines';
import type { Hunk } from '../model/changes';
import type { Session } from '../session/session';
import type { Change } from './comparison';
import { countLines, hunksByGit, type LineCounts } from './git-diff';

/** Git compares a file of up to this size quickly, however it was shuffled. */
const ALWAYS_LINEWISE_BYTES = 256 << 10;

export async function measure(
  session: Session,
  changes: Change[],
): Promise<Map<Change, LineCounts & { wholeFile: boolean }>> {
  const whole = await wholeFiles(session, changes);
  const linewise = changes.filter((change) => !whole.has(change));
  const counts = await countLines(session, linewise);
  const measured = new Map(
    linewise.map((change, i) => [change, { added: 0, removed: 0, binary: false, ...counts[i], wholeFile: false }]),
  );
  for (const change of whole) {
    const [removed, added] = [await allLines(session, change.before), await allLines(session, change.after)];
    const binary = removed === undefined || added === undefined;
    measured.set(change, { added: binary ? 0 : added, removed: binary ? 0 : removed, binary, wholeFile: !binary });
  }
  return measured;
}

/** The changes that are too large or too rearranged to compare by line. */
export async function wholeFiles(session: Session, changes: Change[]): Promise<Set<Change>> {
  const oids = changes.flatMap(({ before, after }) => [before?.oid ?? [], after?.oid ?? []].flat());
  const found = await session.objects.sizes(oids);
  const sizes = new Map<string | undefined, number | undefined>(oids.map((oid, i) => [oid, found[i]]));
  const whole = new Set<Change>();
  for (const change of changes) {
    const { before, after } = change;
    const size = Math.max(sizes.get(before?.oid) ?? 0, sizes.get(after?.oid) ?? 0);
    if (size <= ALWAYS_LINEWISE_BYTES || before?.oid === after?.oid) continue;
    if (size > MAX_LINEWISE_BYTES) whole.add(change);
    else if (before && after) {
      const [old, now] = [
        linesOf(await session.objects.read(before.oid)),
        linesOf(await session.objects.read(after.oid)),
      ];
      if (old && now && !compareLines(old, now)) whole.add(change);
    }
  }
  return whole;
}

/** Git's own hunks wherever git sees lines, so that their numbers match the patch. None for a binary or whole file. */
export async function hunksOf(session: Session, change: Change): Promise<Hunk[]> {
  if ((await wholeFiles(session, [change])).size > 0) return [];
  const read = (entry?: Entry): Promise<Buffer> | Buffer => (entry ? session.objects.read(entry.oid) : Buffer.alloc(0));
  const sides = [await read(change.before), await read(change.after)];
  const [old, now] = sides.map(linesOf);
  if (!old || !now) return [];
  const gitSeesLines = sides.every((bytes) => !looksBinary(bytes) && (bytes.includes('\n') || !bytes.includes('\r')));
  return gitSeesLines ? hunksByGit(session, change) : (compareLines(old, now) ?? []);
}

/** Counted as it streams by. Undefined for a binary. */
async function allLines(session: Session, entry: Entry | undefined): Promise<number | undefined> {
  const seen = { lines: 0, bytes: 0, last: 10, binary: false };
  const tally = (chunk: Buffer): void => {
    seen.binary ||= seen.bytes < 8000 && looksBinary(chunk.subarray(0, 8000 - seen.bytes));
    if (!seen.binary) for (let at = chunk.indexOf(10); at !== -1; at = chunk.indexOf(10, at + 1)) seen.lines++;
    seen.bytes += chunk.length;
    seen.last = chunk.at(-1) ?? seen.last;
  };
  if (entry) await session.objects.stream(entry.oid, tally);
  return seen.binary ? undefined : seen.lines + Number(seen.last !== 10);
}
