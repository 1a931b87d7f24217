// Format 1 stored sentences where format 2 stores facts. Each function here leaves what is of format 2 as it is.
import type { Fault } from '../../system/faults';
import { isObject, readRecord } from '../../system/files';
import type { DatedFault } from '../model/faults';
import type { Operation, Subject } from '../model/history';
import type { ScopeName, SpanName } from '../model/points';
import type { JournalLine } from './records';

type StoredOperation = Omit<Operation, 'at' | 'subject'> & { subject?: Subject; title?: string };

const SPAN = String.raw`(turn |checkpoint |op:)(\d+)`;
const SPAN_KINDS: Record<string, SpanName['kind']> = {
  'turn ': 'turn',
  'checkpoint ': 'checkpoint',
  'op:': 'operation',
};
const RESTORE_TITLE = new RegExp(`^Restore to (?:before )?${SPAN}(, keeping your edits)?$`);
const REVERT_TITLE = new RegExp(
  String.raw`^(?:Revert|Discard) (?:(?:hunk (\d+) of )?(.+?)(?: and (\d+) more)? in )??` +
    `(?:(everything since )?${SPAN}|the chat "(.*)"|uncommitted changes)$`,
  's',
);

export function upgradeLine(line: JournalLine): JournalLine {
  if (line.type === 'operation') return { ...line, operation: upgradeOperation(line.operation) };
  if (line.type !== 'end') return line;
  const failure: unknown = line.ending.failure;
  return typeof failure === 'string' ? { ...line, ending: { ...line.ending, failure: wordedFault(failure) } } : line;
}

export function upgradeOperation({ title = '', ...operation }: StoredOperation): Omit<Operation, 'at'> {
  const original = operation.reverses === undefined ? title : title.replace(/^(Undo|Redo): /, '');
  return { ...operation, subject: operation.subject ?? parseTitle(original) };
}

/** Reads a file with a time and a fault, which format 1 gave as a `message`. */
export function readFaultFile(file: string): DatedFault | undefined {
  const stored = readRecord<DatedFault & { message?: string }>(file, 'at');
  if (typeof stored?.message === 'string') return { ...stored, fault: wordedFault(stored.message) };
  return isObject(stored?.fault) ? stored : undefined;
}

function wordedFault(message: string): Fault {
  return { kind: 'unexpected', message };
}

/** A title's list of paths stays one item, since a path may hold a comma. It reads the same. */
function parseTitle(title: string): Subject {
  const spanName = (word = '', id = ''): SpanName => ({ kind: SPAN_KINDS[word] ?? 'turn', id: Number(id) });
  const restore = RESTORE_TITLE.exec(title);
  if (restore) return { kind: 'restore', span: spanName(restore[1], restore[2]), keepMine: restore[3] !== undefined };
  const revert = REVERT_TITLE.exec(title);
  if (!revert) return { kind: 'titled', title };
  const [, hunk, paths, more = 0, since, word, id, chat] = revert as (string | undefined)[];
  const ofNoSpan: ScopeName = chat === undefined ? { kind: 'uncommitted' } : { kind: 'chat', title: chat };
  return {
    kind: 'revert',
    scope: id === undefined ? ofNoSpan : { kind: since ? 'since' : 'span', span: spanName(word, id) },
    paths: paths === undefined ? [] : [paths],
    morePaths: Number(more),
    hunk: hunk === undefined ? undefined : Number(hunk),
  };
}
