// Format 1 kept review marks, branches and previews in files beside the journal. Format 2 has records for them.
import { namesIn, remove, replaceFile } from '../../system/files';
import { Payload } from '../../system/payload';
import { readText } from '../../system/text';
import type { Mark } from '../model/history';
import { storeById } from '../store/find-store';
import { STORE_FILES } from '../store/layout';
import { FORMAT, type Store } from '../store/store';
import { History } from './history';
import { replayJournal } from './history-cache';
import { datedAfter, readLines, writeLines } from './journal-file';
import { marking, type JournalLine, type JournalRecord } from './records';

const SIDE_FILES = { review: 'review.json', branches: 'branches.jsonl', previewNote: 'previews/note.txt' };

/** What those files hold. */
export interface SideFiles {
  marks: Mark[];
  /** The latest restore whose marks an editor had cleared. */
  clearedUpTo: number;
  records: JournalRecord[];
}

/**
 * Brings a store to the current format. It needs the lock. A kill at any point leaves a store that reads the same, and
 * that the next writer migrates again.
 */
export function migrate(store: Store): void {
  if (store.isCurrent) return;
  const [format, journal] = [store.file(STORE_FILES.format), store.file(STORE_FILES.journal)];
  // First, so that an older release no longer writes here. It reads only the number.
  replaceFile(format, `${FORMAT} migrating\n`, { durable: true });
  remove(store.file(STORE_FILES.recent));
  const { lines } = readLines(journal, 0);
  const history = new History().followedBy(lines);
  const added = history.state.isMigrated ? [] : linesFrom(readSideFiles(store), history);
  if (lines.length + added.length > 0 && !history.state.isMigrated) {
    const lastAt = added.at(-1)?.at ?? history.state.lastAt;
    writeLines(journal, [...lines, ...added, ...datedAfter(lastAt, [{ type: 'migrated' }])]);
  }
  for (const name of Object.values(SIDE_FILES)) remove(store.file(name));
  replaceFile(format, `${FORMAT}\n`, { durable: true });
}

export function readSideFiles(store: Store): SideFiles {
  const review = Payload.parse(readText(store.file(SIDE_FILES.review)) ?? '');
  const marks = review.list('marks').flatMap((row) => {
    const [key, path] = [row.text('key'), row.text('path')];
    return key && path ? [{ key, path, turn: row.number('turn') ?? 0 }] : [];
  });
  const saves = review.list('saved').flatMap((row): JournalRecord[] => {
    const [turn, path] = [row.number('turn'), row.text('path')];
    return turn && path ? [{ type: 'save', turn, path }] : [];
  });
  const previews = namesIn(store.file(STORE_FILES.previews)).flatMap((file): JournalRecord[] => {
    const [, turn, side] = /^(\d+)-(before|after)\.png$/.exec(file) ?? [];
    return side === 'before' || side === 'after' ? [{ type: 'preview', turn: Number(turn), side, file }] : [];
  });
  const branches = branchRows(store).flatMap((row) => branchRecord(store, row) ?? []);
  return { marks, clearedUpTo: review.number('clearedUpTo') ?? 0, records: [...saves, ...previews, ...branches] };
}

/** The lines that a migration adds to this history. */
export function linesFrom({ marks, clearedUpTo, records }: SideFiles, history: History): JournalLine[] {
  const uncleared = history.operations.filter(({ id, kind }) => kind === 'restore' && id > clearedUpTo);
  // Where a restore's paths are not all listed, the mark goes: in doubt, work is unreviewed.
  const wasRestored = (mark: Mark): boolean =>
    uncleared.some(
      ({ turn = 0, files, paths }) => mark.turn >= turn && (files > paths.length || paths.includes(mark.path)),
    );
  return datedAfter(history.state.lastAt, [...marking(marks.filter((mark) => !wasRestored(mark))), ...records]);
}

/** Whether a store of format 1 names a turn of one of these others by its number, which adopting would change. */
export function namesTurnsOf(store: Store, others: Store[]): boolean {
  return !store.isCurrent && branchRows(store).some((row) => others.some(({ id }) => id === row.text('source')));
}

function branchRows(store: Store): Payload[] {
  return (readText(store.file(SIDE_FILES.branches)) ?? '').split('\n').map((text) => Payload.parse(text));
}

function branchRecord({ data }: Store, row: Payload): JournalRecord | undefined {
  const [kind, turn, source] = [row.text('kind'), row.number('turn'), row.text('source')];
  if ((kind !== 'fork' && kind !== 'rewind' && kind !== 'redo') || turn === undefined) return undefined;
  const record = {
    type: 'branch',
    kind,
    madeAt: row.number('at'),
    chat: row.text('chat'),
    operation: row.number('operation'),
  } as const;
  if (source === undefined) return { ...record, turn };
  const journal = storeById(data, source)?.file(STORE_FILES.journal);
  const cut = journal === undefined ? undefined : replayJournal(journal).findEntry(turn);
  return cut?.kind === 'turn' ? { ...record, source: { store: source, turnKey: cut.key } } : undefined;
}
