// Keeping the hunks of any comparison, and taking that back. Only the lines that those hunks show are moved.
import type { Hunk } from '../../model/changes';
import { diffLines, type LineDiff } from '../hunks';
import { addedBy, pendingOf, removedBy, textsOf, type Line, type Owner, type Pending } from './pending';
import { byDigest, digestOf, isTrivial, ownerOf, piecesOf, without, type Memory } from './pieces';

/** Where the lines of a shown hunk that are still unreviewed lie, as places in `now` and in `base`. */
interface Waiting {
  added: number[];
  removed: number[];
}

/** For each of the shown hunks, whether it still holds an unreviewed line. */
export function waitingHunks(pending: Pending, shown: LineDiff): boolean[] {
  const { waitingIn } = locate(pending, shown);
  return shown.hunks.map(waitingIn).map(({ added, removed }) => added.length + removed.length > 0);
}

export function acceptHunks(pending: Pending, shown: LineDiff, memory: Memory): Pending {
  const { base, now } = pending;
  const { waitingIn, inNow, inBase } = locate(pending, shown);
  const hunkOf = new Map(
    pending.hunks.flatMap((hunk) => span(hunk.afterStart, hunk.afterLines).map((at) => [at, hunk])),
  );
  const overwritten = byDigest(
    memory.gone.filter(({ takenBy }) => takenBy !== undefined),
    'added',
  );
  const edit = new BaseEdit(base);
  const accepted = new Set<number>();
  const acceptLine = (at: number, near: number): void => {
    const { beforeStart = 0, beforeLines = 0 } = hunkOf.get(at) ?? {};
    if (accepted.has(at)) return;
    accepted.add(at);
    edit.insert(Math.max(beforeStart, Math.min(near, beforeStart + beforeLines)), { text: now[at]?.text ?? '' }, at);
  };
  const revived: Line[] = [];
  let accepting: Alignment | undefined;
  for (const hunk of shown.hunks) {
    const { added, removed } = waitingIn(hunk);
    if (added.length + removed.length === 0) continue;
    const near = inBase.placeOf(hunk.beforeStart);
    for (const at of removed) edit.drop(at);
    for (const at of added) acceptLine(at, near);
    // A line that a later turn overwrote is accepted too, and that turn is then shown against it.
    for (const at of overwritten.size > 0 ? span(hunk.afterStart, hunk.afterLines) : []) {
      const text = shown.after[at] ?? '';
      const turn = inNow.of(at) === undefined ? overwritten.get(digestOf(text))?.takenBy : undefined;
      if (turn === undefined || (accepting ??= new Alignment(shown.after, textsOf(base))).of(at) !== undefined)
        continue;
      revived.push({ text, owner: { turn } });
      edit.insert(near, { text, owner: { turn } }, inNow.placeOf(at) - 0.5);
    }
  }

  const kept = pending.hunks.flatMap((hunk) => {
    const [added, removed] = [span(hunk.afterStart, hunk.afterLines), span(hunk.beforeStart, hunk.beforeLines)];
    const isAccepted = (at: number): boolean => accepted.has(at);
    // Two comparisons can place one hunk a blank line apart, and that line must not be left behind.
    if (added.some(isAccepted) || removed.some((at) => edit.drops(at))) {
      const left = [
        ...linesAt(
          now,
          added.filter((at) => !isAccepted(at)),
        ),
        ...linesAt(
          base,
          removed.filter((at) => !edit.drops(at)),
        ),
      ];
      const turns = new Set(
        [
          ...linesAt(now, added.filter(isAccepted)),
          ...linesAt(
            base,
            removed.filter((at) => edit.drops(at)),
          ),
        ].map(({ owner }) => owner?.turn),
      );
      if (left.every(({ text, owner }) => isTrivial(text) && turns.has(owner?.turn))) {
        for (const at of added) acceptLine(at, hunk.beforeStart);
        for (const at of removed) edit.drop(at);
      }
    }
    return piecesOf(
      linesAt(now, added.filter(isAccepted)),
      linesAt(
        base,
        removed.filter((at) => edit.drops(at)),
      ),
    );
  });
  if (kept.length === 0) return pending;
  const shownGone = new Set(
    overwritten.size > 0 ? shown.hunks.flatMap((hunk) => removedBy(hunk, shown.before).map(digestOf)) : [],
  );
  memory.gone = without(memory.gone, [...kept, ...piecesOf(revived, [])]).map((piece) =>
    piece.added.some((digest) => shownGone.has(digest)) ? { ...piece, takenBy: undefined } : piece,
  );
  memory.kept = [...memory.kept, ...kept];
  const stillNow = now.map((line, at) => (accepted.has(at) ? { text: line.text } : line));
  return pendingOf(edit.result(), stillNow, { turn: kept[0]?.turn ?? 0 });
}

/** The shown hunks turn out to be the person's. Those that replaced an agent's unreviewed lines stay, as typed over them. */
export function disownHunks(pending: Pending, shown: LineDiff, memory: Memory): Pending {
  const { inNow, inBase } = locate(pending, shown);
  const isOwn = (hunk: Hunk): boolean =>
    span(hunk.beforeStart, hunk.beforeLines).every((at) => inBase.of(at) !== undefined);
  const typed = new Set(
    shown.hunks
      .filter((hunk) => !isOwn(hunk))
      .flatMap((hunk) => span(hunk.afterStart, hunk.afterLines).map((at) => inNow.of(at))),
  );
  const now = pending.now.map(({ text, owner }, at): Line => ({
    text,
    owner: owner && typed.has(at) ? { ...owner, mixed: 'typed' } : owner,
  }));
  return acceptHunks(
    { ...pending, now },
    { ...shown, hunks: shown.hunks.filter(isOwn) },
    { gone: memory.gone, kept: [] },
  );
}

/**
 * Makes the shown hunks unreviewed again. With `onlyKept`, a hunk that was never kept stays as it is, since it is
 * the person's own. Lines that are not remembered go to `owner`.
 */
export function reopenHunks(
  pending: Pending,
  shown: LineDiff,
  memory: Memory,
  owner: Owner,
  onlyKept: boolean,
): Pending {
  const [keptAdded, keptRemoved] = [byDigest(memory.kept, 'added'), byDigest(memory.kept, 'removed')];
  const texts = textsOf(pending.base);
  const [earlier, later] = [new Alignment(shown.before, texts), new Alignment(shown.after, texts)];
  const wasKept = (hunk: Hunk): boolean =>
    addedBy(hunk, shown.after).some((line) => keptAdded.has(digestOf(line))) ||
    removedBy(hunk, shown.before).some((line) => keptRemoved.has(digestOf(line)));
  const edit = new BaseEdit(pending.base);
  const typed = new Set<string>();
  const overwritten: Line[] = [];
  for (const hunk of shown.hunks.filter((candidate) => !onlyKept || wasKept(candidate))) {
    const removed = span(hunk.beforeStart, hunk.beforeLines);
    const present = new Set(removed.map((at) => earlier.of(at)));
    // Edits of the hunk's lines since then cannot stay accepted without them.
    const standIns = later
      .replacing(hunk.afterStart, hunk.afterLines)
      .filter((at) => !present.has(at) && !earlier.reaches(at));
    const added = span(hunk.afterStart, hunk.afterLines).flatMap((at) => later.of(at) ?? []);
    const isOpen = !present.has(undefined) && added.every((at) => earlier.reaches(at));
    if (isOpen && standIns.length === 0) continue;
    for (const at of standIns) typed.add(texts[at] ?? '');
    for (const at of [...added, ...standIns]) edit.drop(at);
    for (const line of linesAt(pending.base, added)) if (line.owner) overwritten.push({ text: line.text, owner });
    for (const at of removed.filter((each) => earlier.of(each) === undefined))
      edit.insert(
        present.size > 1 ? earlier.placeOf(at) : later.placeOf(hunk.afterStart),
        { text: shown.before[at] ?? '' },
        at,
      );
  }
  memory.gone = [...memory.gone, ...piecesOf(overwritten, [])];
  return pendingOf(edit.result(), pending.now, (line) => {
    const piece = keptAdded.get(digestOf(line)) ?? keptRemoved.get(digestOf(line));
    const known = piece ? ownerOf(piece) : owner;
    return typed.has(line) ? { ...known, mixed: 'typed' } : known;
  });
}

function locate(
  { base, now }: Pending,
  shown: LineDiff,
): { waitingIn: (hunk: Hunk) => Waiting; inNow: Alignment; inBase: Alignment } {
  const [inNow, inBase] = [new Alignment(shown.after, textsOf(now)), new Alignment(shown.before, textsOf(base))];
  const waitingIn = ({ afterStart, afterLines, beforeStart, beforeLines }: Hunk): Waiting => ({
    added: [
      ...span(afterStart, afterLines)
        .flatMap((at) => inNow.of(at) ?? [])
        .filter((at) => now[at]?.owner),
      // The person has seen what they typed over these lines.
      ...inNow.replacing(afterStart, afterLines).filter((at) => now[at]?.owner?.mixed === 'typed'),
    ],
    removed: span(beforeStart, beforeLines)
      .flatMap((at) => inBase.of(at) ?? [])
      .filter((at) => base[at]?.owner),
  });
  return { waitingIn, inNow, inBase };
}

/** Where the lines of one version are in another. */
class Alignment {
  /** For each line, and for the end: its place, or where it would be. */
  private readonly places: number[] = [];
  private readonly changes = new Map<number, Hunk>();
  private readonly added = new Set<number>();

  constructor(from: string[], to: string[]) {
    let shift = 0;
    const fillUpTo = (end: number): void => {
      while (this.places.length < end) this.places.push(this.places.length + shift);
    };
    for (const hunk of diffLines(from, to)) {
      fillUpTo(hunk.beforeStart);
      for (const at of span(hunk.beforeStart, hunk.beforeLines)) {
        this.places.push(hunk.afterStart + hunk.afterLines);
        this.changes.set(at, hunk);
      }
      for (const at of span(hunk.afterStart, hunk.afterLines)) this.added.add(at);
      shift += hunk.afterLines - hunk.beforeLines;
    }
    fillUpTo(from.length + 1);
  }

  of(line: number): number | undefined {
    return this.changes.has(line) ? undefined : this.places[line];
  }

  placeOf(line: number): number {
    return this.places[line] ?? 0;
  }

  /** Whether this line of the other version is one of the first's. */
  reaches(other: number): boolean {
    return !this.added.has(other);
  }

  /** The lines of the other version that stand in place of any of these. */
  replacing(start: number, length: number): number[] {
    const hunks = new Set(span(start, length).flatMap((at) => this.changes.get(at) ?? []));
    return [...hunks].flatMap(({ afterStart, afterLines }) => span(afterStart, afterLines));
  }
}

/** Deletions and insertions, all by places in the lines as they first were. */
class BaseEdit {
  private readonly dropped = new Set<number>();
  private readonly inserted = new Map<number, { line: Line; order: number }[]>();

  constructor(private readonly lines: Line[]) {}

  drop(at: number): void {
    this.dropped.add(at);
  }

  drops(at: number): boolean {
    return this.dropped.has(at);
  }

  insert(before: number, line: Line, order: number): void {
    if (!this.inserted.get(before)?.push({ line, order })) this.inserted.set(before, [{ line, order }]);
  }

  /** Insertions with only deleted lines between them are sorted together. */
  result(): Line[] {
    const result: Line[] = [];
    let waiting: { line: Line; order: number }[][] = [];
    for (let at = 0; at <= this.lines.length; at++) {
      waiting.push(this.inserted.get(at) ?? []);
      if (this.dropped.has(at)) continue;
      for (const { line } of waiting.flat().sort((a, b) => a.order - b.order)) result.push(line);
      waiting = [];
      result.push(...this.lines.slice(at, at + 1));
    }
    return result;
  }
}

function span(start: number, length: number): number[] {
  return Array.from({ length }, (_, i) => start + i);
}

function linesAt(lines: Line[], places: number[]): Line[] {
  return places.flatMap((at) => lines[at] ?? []);
}
