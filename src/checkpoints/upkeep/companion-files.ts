// What the other layers keep beside a journal names turns and operations by number, so it follows a renumbering.
import fs from 'node:fs';
import { isObject, namesIn, readRecord, readText, renameOver, replaceFile } from '../files';
import { listStores } from '../store/find-store';
import type { Shift } from '../store/journal';
import { STORE_FILES } from '../store/layout';
import { FORMAT, type Store } from '../store/store';

type Row = Record<string, unknown>;

export function adoptCompanionFiles(store: Store, earlier: Store, shift: Shift): void {
  adoptPreviews(store, earlier, shift);
  adoptMarks(store, earlier, shift);
  for (const other of listStores(store.data).filter(({ id, format }) => id !== earlier.id && format <= FORMAT))
    renumberBranches(other, store, earlier, shift);
}

function adoptPreviews(store: Store, earlier: Store, { turns }: Shift): void {
  const pictures = (of: Store): string[] => namesIn(of.file(STORE_FILES.previews)).filter((name) => /^\d/.test(name));
  const place = (name: string): string => store.file(STORE_FILES.previews, name);
  // Highest first, so that none takes a name that is still in use.
  for (const name of pictures(store).sort((a, b) => parseInt(b) - parseInt(a)))
    renameOver(place(name), place(name.replace(/^\d+/, String(parseInt(name) + turns))));
  for (const name of pictures(earlier))
    replaceFile(place(name), fs.readFileSync(earlier.file(STORE_FILES.previews, name)));
}

function adoptMarks(store: Store, earlier: Store, { turns, operations }: Shift): void {
  const [old, own] = [earlier, store].map((of) => readRecord<Row>(of.file(STORE_FILES.review)));
  if (!old && !own) return;
  const rows = (list: unknown): Row[] => (Array.isArray(list) ? list.filter(isObject) : []);
  const joined = (key: string): Row[] => [
    ...rows(old?.[key]),
    ...rows(own?.[key]).map((row) => ({ ...row, turn: plus(row.turn, turns) })),
  ];
  const clearedUpTo = own?.clearedUpTo ? plus(own.clearedUpTo, operations) : (old?.clearedUpTo ?? 0);
  replaceFile(
    store.file(STORE_FILES.review),
    JSON.stringify({ marks: joined('marks'), saved: joined('saved'), clearedUpTo }),
  );
}

/** A fork into another folder is a line in that folder's store, whose `source` names the store that has the turn. */
function renumberBranches(holder: Store, store: Store, earlier: Store, { turns, operations }: Shift): void {
  const isOwn = holder.id === store.id;
  const found = branchesIn(holder);
  const renumbered = found.map((row) => ({
    ...row,
    turn: plus(row.turn, (row.source ?? holder.id) === store.id ? turns : 0),
    operation: plus(row.operation, isOwn ? operations : 0),
  }));
  const rows: Row[] = [...(isOwn ? branchesIn(earlier) : []), ...renumbered];
  const text = linesOf(rows.map((row) => (row.source === earlier.id ? { ...row, source: store.id } : row)));
  if (text !== linesOf(found)) replaceFile(holder.file(STORE_FILES.branches), text);
}

function branchesIn(store: Store): Row[] {
  return (readText(store.file(STORE_FILES.branches)) ?? '').split('\n').flatMap((line) => {
    try {
      return [JSON.parse(line) as unknown].filter(isObject);
    } catch {
      return [];
    }
  });
}

function linesOf(rows: Row[]): string {
  return rows.map((row) => `${JSON.stringify(row)}\n`).join('');
}

function plus(value: unknown, amount: number): unknown {
  return typeof value === 'number' ? value + amount : value;
}
