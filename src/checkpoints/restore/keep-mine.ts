// Takes back a chat's work from some moment on, and leaves everyone else's.
import { Failure } from '../../system/faults';
import { paced } from '../../system/pacer';
import type { Comparison } from '../compare/comparison';
import { pairRenames } from '../compare/git-diff';
import { rangeOf } from '../compare/range';
import { compareRange } from '../compare/scopes';
import type { History } from '../journal/history';
import type { Hunk } from '../model/changes';
import type { Correction } from '../model/commits';
import { spanOf, type Span } from '../model/points';
import { Draft } from './draft';
import { followMoves, type FollowedChange } from './follow-moves';
import { diffOf, diffWithHunks, onlyHunks, type Part } from './hunks';
import { mergeBack, putBack } from './take-back';

/** Gives what it took back, newest first. */
export async function takeBackChatFrom(
  draft: Draft,
  history: History,
  { name, start, entry: first }: Span,
  { paths, ...correction }: { paths?: string[] } & Correction,
): Promise<Comparison[]> {
  if (!first) throw new Failure({ kind: 'keep-mine-without-chat', span: name });
  const comparisons: Comparison[] = [];
  const named = new Set<string | undefined>(paths);
  const isNamed = ({ path, from, movedFrom }: FollowedChange): boolean =>
    !paths || [path, from, movedFrom].some((each) => named.has(each));
  for (const turn of history.turns.filter(({ chat, id }) => chat === first.chat && id >= first.id).reverse()) {
    const span = turn === first ? { ...spanOf(turn), start } : spanOf(turn);
    const comparison = await compareRange(draft.session, history, rangeOf(span), correction);
    const changes = await pairRenames(draft.session, comparison.changes);
    const chosen = (await followMoves(draft, history, comparison, changes)).filter(isNamed);
    for (const { from } of chosen) if (from !== undefined) named.add(from);
    await paced(chosen, (change) => mergeBack(draft, change));
    comparisons.push(comparison);
  }
  return comparisons;
}

/** The same, only inside these hunks of a change that reaches to the disk. */
export async function takeBackChatInHunks(
  draft: Draft,
  history: History,
  span: Span,
  { change, hunks: numbers }: Part,
  correction: Correction,
): Promise<void> {
  const { session } = draft;
  const { path, from = path, after } = change;
  const trial = new Draft(session);
  await takeBackChatFrom(trial, history, span, { ...correction, paths: [path] });
  const conflict = trial.changing().find((edit) => edit.conflict)?.conflict;
  if (conflict) return putBack(draft, await onlyHunks(session, change, numbers, after), conflict);

  const chosen = (await diffWithHunks(session, change, numbers)).hunks.filter((_, i) => numbers.includes(i + 1));
  const ofChat = { path, before: (await trial.current(from)) ?? (await trial.current(path)), after };
  const inside = (await diffOf(session, ofChat))?.hunks.flatMap((hunk, i) =>
    chosen.some((other) => touch(hunk, other)) ? i + 1 : [],
  );
  if (inside?.length) await putBack(draft, await onlyHunks(session, ofChat, inside, after));
}

function touch(one: Hunk, other: Hunk): boolean {
  return one.afterStart <= other.afterStart + other.afterLines && other.afterStart <= one.afterStart + one.afterLines;
}
