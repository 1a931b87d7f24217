import { isAtOrUnder } from '../../system/paths';
import { withReader } from '../access/access';
import { sameEntry, type Entry } from '../git/entry';
import type { History } from '../journal/history';
import { readHistory } from '../journal/journal';
import type { Step, Turn } from '../model/history';
import { lastRecordedIn, spanOf } from '../model/points';
import { Checkpoint } from '../session/checkpoint';
import type { Session } from '../session/session';
import type { Store } from '../store/store';
import { fileHistory, type FileEvent } from './file-history';
import { rivalsOf, separateFromOtherChats } from './overlap';
import { rangeOf } from './range';
import { compareRange } from './scopes';
import { stepVersions } from './step-versions';

// Which turns wrote a file. A turn's two ends also differ by pulls, the person's saves and what other chats wrote.

/** One file in one turn or operation. */
export interface OwnChange {
  before?: Entry;
  /** `before` with what is known not to be the turn's work. */
  base?: Entry;
  after?: Entry;
  /** Another chat's turn may have made some of the change. */
  isContested: boolean;
}

/** The turns that changed a file or anything in a directory, commits included, each with the file's name in it. */
export function turnsOfFile(store: Store, path: string): Promise<{ turn: number; path: string }[]> {
  return withReader(store, async (session) => {
    const history = readHistory(store);
    const events = await fileHistory(session, history, path);
    const firstStarts = firstStartsOf(events);
    const found: { turn: number; path: string }[] = [];
    for (const [i, event] of events.entries()) {
      const { turn, startedAt, endedAt } = event;
      const ranAtOnce = startedAt < (events[i - 1]?.endedAt ?? 0) || (firstStarts[i + 1] ?? Infinity) < endedAt;
      if (turn && !(ranAtOnce && (await isOtherChats(session, history, turn, event))))
        found.push({ turn: turn.id, path: event.path });
    }
    return found;
  });
}

export async function lastWriterOf(session: Session, history: History, path: string): Promise<Turn | undefined> {
  const events = (await fileHistory(session, history, path)).filter(({ turn }) => turn);
  for (const event of [...events].reverse()) {
    const { base, after, isContested } = await ownChangeIn(session, history, event);
    const usedTool = event.turn?.writes.some((write) => write.path === event.path);
    if (!usedTool && event.from === event.path && sameEntry(base, after)) continue;
    const rivals = events.filter((other) => endOf(other) > event.startedAt && other.startedAt < endOf(event));
    return (isContested ? await lastToMakeVersion(session, rivals) : undefined) ?? event.turn;
  }
  return undefined;
}

export async function ownChangeIn(session: Session, history: History, event: FileEvent): Promise<OwnChange> {
  const { turn, from, path } = event;
  const before = await (await Checkpoint.load(session, event.before)).entry(from);
  const after = await (await Checkpoint.load(session, event.after)).entry(path);
  if (!turn) return { before, base: before, after, isContested: false };
  const isContested = rivalsOf(history, turn).length > 0;
  // Where a turn has calls, its steps tell its lines from another chat's.
  const withOtherChats = !isContested || hasCalls(turn);
  const mayHoldOthersWork = turn.checkoutMoved || turn.state === 'running' || turn.saves.length > 0;
  if (withOtherChats && !mayHoldOthersWork) return { before, base: before, after, isContested };
  const span = spanOf(turn);
  const range = rangeOf({ ...span, end: lastRecordedIn(span) });
  const { changes } = await compareRange(session, history, range, { withCommits: true, withOtherChats });
  const own = changes.find((change) => change.path === from);
  return { before, base: own ? own.before : after, after, isContested };
}

/** A running turn's event reaches only to its last step, while the turn goes on. */
export function endOf({ turn, endedAt }: FileEvent): number {
  return turn?.state === 'running' ? Infinity : endedAt;
}

/** For each event, the earliest start among it and all that follow it. */
export function firstStartsOf(events: FileEvent[]): number[] {
  let first = Infinity;
  return [...events]
    .reverse()
    .map(({ startedAt }) => (first = Math.min(first, startedAt)))
    .reverse();
}

/**
 * When a call of this turn was seen to have made a change, which a step holds. A command's step also holds what
 * other chats wrote before it, so the earliest claim wins. A turn with no calls claims at its end.
 */
export function claimsOf(turn: Turn): (step: Step | undefined) => number {
  const withNoCall = hasCalls(turn) ? Infinity : (turn.endedAt ?? Infinity);
  return (step) => (step?.tool ? step.endedAt : withNoCall);
}

/** Of turns that ran at once, the last to claim a version that none had claimed before. */
async function lastToMakeVersion(session: Session, events: FileEvent[]): Promise<Turn | undefined> {
  const claims: { turn: Turn; at: number; oid?: string }[] = [];
  for (const { turn, path } of events) {
    if (!turn) continue;
    const claimOf = claimsOf(turn);
    for (const { entry, step } of (await stepVersions(session, turn, path)).slice(1))
      claims.push({ turn, at: claimOf(step), oid: entry?.oid });
  }
  const makers = new Map<string | undefined, Turn>();
  for (const { oid, turn } of claims.filter(({ at }) => at < Infinity).sort((a, b) => a.at - b.at))
    if (!makers.has(oid)) makers.set(oid, turn);
  return [...makers.values()].at(-1);
}

function hasCalls({ steps }: Turn): boolean {
  return steps.some(({ tool }) => tool);
}

async function isOtherChats(session: Session, history: History, turn: Turn, event: FileEvent): Promise<boolean> {
  const after = await Checkpoint.load(session, event.after);
  const { changed } = await (await Checkpoint.load(session, event.before)).compare(after);
  const wanted = changed.filter(({ path }) => isAtOrUnder(path, event.path));
  return (await separateFromOtherChats(session, history, turn, after, wanted)).changes.length === 0;
}
