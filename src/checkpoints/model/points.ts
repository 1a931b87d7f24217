// Places in the history. A reference stands for a span, and every scope resolves to a range between two points.
import type { CheckpointId, LogEntry, Operation } from './history';

export type Point = RecordedPoint | { kind: 'disk' } | { kind: 'head' };

export interface RecordedPoint {
  kind: 'recorded';
  checkpoint: CheckpointId;
  at: number;
}

/** How a person names a span. A number is a turn or a manual checkpoint. */
export type SpanRef = number | 'last' | `op:${number}`;

export interface SpanName {
  kind: 'turn' | 'checkpoint' | 'operation';
  id: number;
}

/** A turn, a manual checkpoint or an operation. A turn with no checkpoint of its end reaches to the disk. */
export interface Span {
  name: SpanName;
  start: RecordedPoint;
  end: Point;
  /** Missing for an operation. */
  entry?: LogEntry;
}

/** `exact` switches off the correction for checkout moves. */
export type Scope = { exact?: boolean } & (
  | { kind: 'turn'; turn: SpanRef }
  | { kind: 'chat'; chat: string }
  | { kind: 'since'; turn: SpanRef }
  | { kind: 'uncommitted' }
);

/** A scope as it is named afterwards, with `last` resolved. A chat's `title` is cut short. */
export type ScopeName =
  { kind: 'span' | 'since'; span: SpanName } | { kind: 'chat'; title: string } | { kind: 'uncommitted' };

export function spanOf(entry: LogEntry): Span {
  const name = { kind: entry.kind, id: entry.id };
  if (entry.kind === 'checkpoint') {
    const point = recordedAt(entry.checkpoint, entry.at);
    return { name, start: point, end: point, entry };
  }
  const { before, startedAt, after, endedAt = startedAt } = entry;
  return {
    name,
    start: recordedAt(before, startedAt),
    end: after ? recordedAt(after, endedAt) : { kind: 'disk' },
    entry,
  };
}

export function spanOfOperation({ id, before, after, at }: Operation): Span {
  return { name: { kind: 'operation', id }, start: recordedAt(before, at), end: recordedAt(after, at) };
}

/** Its end, or its start if the end has no checkpoint. */
export function lastRecordedIn({ start, end }: Span): RecordedPoint {
  return end.kind === 'recorded' ? end : start;
}

export function timeOf(entry: LogEntry): number {
  return entry.kind === 'turn' ? entry.startedAt : entry.at;
}

function recordedAt(checkpoint: CheckpointId, at: number): RecordedPoint {
  return { kind: 'recorded', checkpoint, at };
}
