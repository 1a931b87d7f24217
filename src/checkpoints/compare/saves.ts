import { paced } from '../../system/pacer';
import { byPath } from '../../system/paths';
import { sameEntry } from '../git/entry';
import type { Save } from '../model/history';
import type { Note } from '../model/notes';
import { Checkpoint, type Difference } from '../session/checkpoint';
import type { Session } from '../session/session';
import type { Change } from './comparison';
import { mergeVersions } from './merge-versions';

// What the person saved in the editor during a turn is not the turn's work.

/**
 * Makes each save in the earlier side of its file too, so that only the agent's lines are left to compare. A file in
 * which the two overlap is marked, and so is each of `unread`, whose saves are not known.
 */
export async function withoutSaves(
  session: Session,
  sides: { before: Checkpoint; after: Checkpoint },
  changes: Change[],
  saves: Save[],
  unread: string[] = [],
): Promise<{ changes: Change[]; notes: Note[] }> {
  if (saves.length + unread.length === 0) return { changes, notes: [] };
  const byFile = new Map(changes.map((change) => [change.path, change]));
  const mark = (change: Change): Change => ({ ...change, doubt: 'saved-by-you' });
  const separated: string[] = [];
  for (const [path, edits] of await editsByPath(session, saves)) {
    if (!(await sides.before.knows(path)) || !(await sides.after.knows(path))) continue;
    // The agent may have put the file back as it was, and so have taken the person's lines out.
    let change = byFile.get(path) ?? {
      path,
      before: await sides.before.entry(path),
      after: await sides.after.entry(path),
    };
    for (const { before, after } of edits) {
      const base = await mergeVersions(session, before, change.before, after);
      change = base === 'overlap' ? mark(change) : { ...change, before: base };
    }
    byFile.set(path, change);
    if (change.doubt !== 'saved-by-you') separated.push(path);
  }
  for (const change of unread.flatMap((path) => byFile.get(path) ?? [])) byFile.set(change.path, mark(change));
  return {
    changes: [...byFile.values()].filter(({ before, after }) => !sameEntry(before, after)).sort(byPath),
    notes: separated.length > 0 ? [{ kind: 'your-saves', paths: separated }] : [],
  };
}

/** Saves with nothing between them are one edit, so a line that was typed and deleted again overlaps nothing. */
async function editsByPath(session: Session, saves: Save[]): Promise<Map<string, Difference[]>> {
  const byFile = new Map<string, Difference[]>();
  await paced(saves, async ({ path, ...save }) => {
    const before = await (await Checkpoint.load(session, save.before)).entry(path);
    const after = await (await Checkpoint.load(session, save.after)).entry(path);
    const edits = byFile.get(path) ?? [];
    byFile.set(path, edits);
    const last = edits.at(-1);
    if (last && last.after?.oid === before?.oid) last.after = after;
    else edits.push({ path, before, after });
  });
  return byFile;
}
