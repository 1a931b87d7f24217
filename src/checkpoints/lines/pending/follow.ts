// Carries unreviewed lines through an edit of the file. An agent's edit joins them, and any other goes into the baseline.
import type { Hunk } from '../../model/changes';
import { diffLines } from '../hunks';
import { addedBy, pendingOf, removedBy, textsOf, type Line, type Owner, type Pending } from './pending';
import { piecesOf, without, type Memory, type Piece } from './pieces';
import { findReturns, type Returned } from './returns';

/** An agent's turn; the person; or a `replay` of recorded content, by an operation or by git. */
export type Author = Owner | 'person' | 'replay';

/** A line of either side or of both. One that is on a single side and has no owner is on its way into the baseline. */
interface Row extends Line {
  side: 'both' | 'old' | 'new' | 'taken';
  isEdited?: boolean;
  /** It is part of an edit by the person among an agent's lines. */
  touches?: boolean;
}

export function followEdit(pending: Pending, next: string[], author: Author, memory: Memory): Pending {
  const edits = diffLines(textsOf(pending.now), next);
  if (edits.length === 0) return pending;
  const agent = typeof author === 'object' ? author : undefined;
  // Lines that this edit only moves leave and come back at once.
  const moving = agent ? [] : edits.flatMap((edit) => piecesOf(removedBy(edit, pending.now), []));
  const texts = edits.map((edit) => ({ removed: textsOf(removedBy(edit, pending.now)), added: addedBy(edit, next) }));
  const returns = agent ? [] : findReturns([...memory.gone, ...moving], texts, author === 'replay');

  const [base, now, gone]: [Line[], Line[], Piece[]] = [[], [], []];
  const fresh: Row[] = [];
  for (const run of runsOf(withEdits(pending, next, edits, author, returns))) {
    for (const row of run.some(({ isEdited }) => isEdited) ? settle(run, author, gone) : run) {
      const line = { text: row.text, owner: row.owner };
      if (row.side !== 'new') base.push(line);
      if (row.side !== 'old') now.push(line);
      if (row.isEdited && row.owner) fresh.push(row);
    }
  }
  const present = piecesOf(onSide(fresh, 'new'), onSide(fresh, 'old'));
  memory.gone = [...(agent ? memory.gone : without(memory.gone, present)), ...gone];
  const anyOwner = [...pending.now, ...pending.base, ...fresh].find(({ owner }) => owner)?.owner;
  return pendingOf(base, now, agent ?? anyOwner ?? { turn: 0 });
}

/** Both sides in one list, with the edits made. */
function withEdits(pending: Pending, next: string[], edits: Hunk[], author: Author, returns: Returned[]): Row[] {
  const deletedBefore = new Map(pending.hunks.map((hunk) => [hunk.afterStart, removedBy(hunk, pending.base)]));
  const rows: Row[] = [];
  let at = 0;
  const advanceTo = (end: number, rowOf: (line: Line, index: number) => Row): void => {
    for (const line of pending.now.slice(at, end)) {
      for (const old of deletedBefore.get(at) ?? []) rows.push({ ...old, side: 'old' });
      rows.push(rowOf(line, at++));
    }
  };
  const untouched = (line: Line): Row => ({ ...line, side: line.owner ? 'new' : 'both' });
  edits.forEach((edit, i) => {
    const [start, end] = [edit.beforeStart, edit.beforeStart + edit.beforeLines];
    const { added = [], removed = [] } = returns[i] ?? {};
    const overlapped = removedBy(edit, pending.now)
      .map(({ owner }, n) => owner ?? (n > 0 ? deletedBefore.get(start + n)?.[0]?.owner : undefined))
      .find(Boolean);
    const isInside = start === end && Boolean(pending.now[start - 1]?.owner && pending.now[start]?.owner);
    const touches = author === 'person' && (overlapped !== undefined || isInside) && !added.some(Boolean);
    const typed = touches && overlapped ? ({ turn: overlapped.turn, mixed: 'typed' } as const) : undefined;
    const usual = typeof author === 'object' ? author : typed;
    advanceTo(start, untouched);
    advanceTo(end, ({ text, owner }, index) =>
      owner
        ? { text, owner, side: 'taken', isEdited: true, touches }
        : { text, owner: removed[index - start] ?? usual, side: 'old', isEdited: true, touches },
    );
    addedBy(edit, next).forEach((text, n) =>
      rows.push({ text, owner: added[n] ?? usual, side: 'new', isEdited: true, touches }),
    );
  });
  advanceTo(pending.now.length, untouched);
  for (const old of deletedBefore.get(at) ?? []) rows.push({ ...old, side: 'old' });
  return rows;
}

/** Splits the rows wherever they change between being on both sides and not. */
function runsOf(rows: Row[]): Row[][] {
  const runs: Row[][] = [];
  for (const row of rows) {
    const run = runs.at(-1);
    if (run && (run[0]?.side === 'both') === (row.side === 'both')) run.push(row);
    else runs.push([row]);
  }
  return runs;
}

/** A run that an edit reached. What is no agent's goes into the baseline, and what left unkept is added to `gone`. */
function settle(run: Row[], author: Author, gone: Piece[]): Row[] {
  const taken = onSide(run, 'taken');
  const { rows, restored } = withoutRestored(run.filter(({ side }) => side !== 'taken'));
  // As when a restore goes back beyond the accepted lines: what the turn had replaced went with its replacement.
  const isReplaced = author === 'replay' && rows.some(({ side, owner }) => side === 'new' && !owner);
  const ended = new Set(isReplaced ? taken.map(({ owner }) => owner?.turn) : []);
  for (const { owner } of onSide(rows, 'new')) ended.delete(owner?.turn);
  const dropped = new Set(onSide(rows, 'old').filter(({ owner }) => !owner || ended.has(owner.turn)));
  const undone = [...restored, ...dropped].filter(({ isEdited }) => !isEdited);
  for (const piece of piecesOf(taken, undone, typeof author === 'object' ? author.turn : undefined)) gone.push(piece);

  const isTouched = run.some(({ touches }) => touches);
  return rows
    .filter((row) => !dropped.has(row))
    .map((row): Row => {
      if (!row.owner) return { text: row.text, side: 'both' };
      return isTouched ? { ...row, owner: { ...row.owner, mixed: row.owner.mixed ?? 'touched' } } : row;
    });
}

/** A deleted line that is there again is no difference any more. The other rows keep their order. */
function withoutRestored(run: Row[]): { rows: Row[]; restored: Row[] } {
  const [old, now] = [onSide(run, 'old'), onSide(run, 'new')];
  const place = new Map(run.map((row, i) => [row, i]));
  const [parts, restored]: [Row[][], Row[][]] = [[], []];
  let at = 0;
  const matchUpTo = (end: number): void => {
    restored.push(old.slice(at, end));
    parts.push(old.slice(at, end).map(({ text }) => ({ text, side: 'both' })));
  };
  for (const hunk of diffLines(textsOf(old), textsOf(now))) {
    matchUpTo(hunk.beforeStart);
    parts.push(
      [...removedBy(hunk, old), ...addedBy(hunk, now)].sort((a, b) => (place.get(a) ?? 0) - (place.get(b) ?? 0)),
    );
    at = hunk.beforeStart + hunk.beforeLines;
  }
  matchUpTo(old.length);
  return { rows: parts.flat(), restored: restored.flat() };
}

function onSide(rows: Row[], side: Row['side']): Row[] {
  return rows.filter((row) => row.side === side);
}
