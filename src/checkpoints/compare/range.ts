import { Failure } from '../../system/faults';
import { headline } from '../../system/text';
import type { History } from '../journal/history';
import type { LogEntry, Step, Turn } from '../model/history';
import { spanOf, type Point, type Scope, type ScopeName, type Span } from '../model/points';

const CHAT_TITLE_WIDTH = 40;

/** A scope, resolved to two points. */
export interface Range {
  name: ScopeName;
  from: Point;
  to: Point;
  /** The turn or manual checkpoint that it starts with. */
  first?: LogEntry;
  /** Set where the range is just this step. */
  step?: Step;
  /** The turns whose work lies between the points. */
  turns: Turn[];
  /** Where its own work ended, if `to` lies beyond that. */
  ownEnd?: Point;
  /** From when on a change on disk may be someone else's. */
  since?: number;
}

export function resolveScope(history: History, scope: Scope): Range {
  switch (scope.kind) {
    case 'uncommitted':
      return { name: { kind: 'uncommitted' }, from: { kind: 'head' }, to: { kind: 'disk' }, turns: [] };
    case 'unreviewed':
      return { name: { kind: 'unreviewed' }, from: { kind: 'baseline' }, to: { kind: 'disk' }, turns: [] };
    case 'versus':
      throw new Failure({ kind: 'only-for-reading' });
    case 'turn':
      return rangeOf(history.span(scope.turn));
    case 'since': {
      const span = history.span(scope.turn);
      return rangeSince(history, span, { kind: 'since', span: span.name }, history.entries.at(-1));
    }
    case 'chat': {
      const { entries, title } = history.chat(scope.chat);
      const name: ScopeName = { kind: 'chat', title: headline(title || scope.chat, CHAT_TITLE_WIDTH) };
      return rangeSince(history, history.span(entries[0]?.id ?? 'last'), name, entries.at(-1));
    }
  }
}

export function rangeOf({ name, start, end, entry, step }: Span): Range {
  const turns = entry?.kind === 'turn' ? [entry] : [];
  const since = turns[0] ? (step ?? turns[0]).endedAt : start.at;
  return { name: { kind: 'span', span: name }, from: start, to: end, first: entry, step, turns, since };
}

function rangeSince(history: History, { start, entry }: Span, name: ScopeName, last: LogEntry | undefined): Range {
  const turns = history.turns.filter((turn) => (turn.endedAt ?? Infinity) >= start.at);
  const ownEnd = last && spanOf(last).end;
  return { name, from: start, to: { kind: 'disk' }, first: entry, turns, ownEnd, since: start.at };
}
