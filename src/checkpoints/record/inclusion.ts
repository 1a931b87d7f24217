// Explains whether a path is recorded, and includes one that is not.
import fs from 'node:fs';
import path from 'node:path';
import { readBytes } from '../../system/files';
import { ancestorsOf, isAtOrUnder, nameOf, onDisk, parentOf } from '../../system/paths';
import { decodeNames, encodeText, encodingOf } from '../../system/text';
import { withReader } from '../access/access';
import { Disk } from '../disk/disk';
import { OffLimits } from '../disk/off-limits';
import type { Rule } from '../model/notes';
import { databaseOf } from '../model/special-files';
import { isKind } from '../scan/listing';
import { isWanted, placeOf } from '../scan/placement';
import { IGNORE_FILES, Rules } from '../scan/rules';
import type { Session } from '../session/session';
import { clearFailure } from '../session/status';
import type { Store } from '../store/store';
import { heavyDirectories, takeSnapshot } from './snapshot';

export interface Explanation {
  path: string;
  recorded: boolean;
  /** The rule that decides. */
  rule: Rule;
}

type Decision = Omit<Explanation, 'path'>;

/** Whether the next checkpoint would hold a path, which need not exist yet. */
export function explainPath(store: Store, file: string): Promise<Explanation> {
  return withReader(store, async (session) => ({ path: file, ...(await decide(session, file)) }));
}

async function decide(session: Session, file: string): Promise<Decision> {
  const { store, settings } = session;

  if (!settings.recording) return no({ kind: 'recording-off' });
  const barred = new OffLimits(store).reasonFor(file);
  if (barred !== undefined) return no(barred);
  const placed = await byRules(session, file);
  if (!placed.recorded || new Disk(store.folder).kindOf(file) !== 'file') return placed;
  // The limits depend on what else is new, which only a scan knows.
  const { checkpoint } = await takeSnapshot(session);
  const weighed = databaseOf(file) ?? file;
  const problem = checkpoint.info.problems.find(([path]) => isAtOrUnder(weighed, path) || path === file);
  if (!problem || ((await checkpoint.entry(file)) && (await checkpoint.knows(weighed)))) return placed;
  if (problem[1] === 'too-large') return no({ kind: 'too-large', maxFileMiB: settings.maxFileMiB });
  return no(problem[1] === 'over-budget' ? { kind: 'over-budget', path: problem[0] } : { kind: 'unreadable-file' });
}

/** Goes down to the path as a scan would. Below a directory that is left out, nothing is looked at. */
async function byRules(session: Session, file: string): Promise<Decision> {
  const { folder } = session.store;
  const disk = new Disk(folder);
  let rules = await Rules.around(session, heavyDirectories(session));
  let rule: Rule = { kind: 'none' };
  for (const step of file === '' ? [] : [...ancestorsOf(file), file]) {
    const [directory, name] = [parentOf(step), nameOf(step)];
    if (!isReadable(folder, directory)) return no({ kind: 'unreadable-parent', path: directory });
    const kind = disk.kindOf(step) ?? (step === file ? 'file' : 'directory');
    if (kind === 'file' && step !== file) return no({ kind: 'below-file', path: step });
    if (step === file && kind !== 'other' && !isReadable(folder, step)) return no({ kind: 'unreadable-file' });
    rules = await rules.withMarkers(['.git', ...IGNORE_FILES]);
    await rules.loadTracked();
    const placement = placeOf(rules, directory, { name, kind });
    // A directory that is entered only for some of its files still passes its verdict on to the others.
    const verdict = placement.place === 'entered' ? rules.judge(name, true) : undefined;
    rule = (verdict ?? placement).rule?.() ?? rule;
    if (verdict ? step === file && !isWanted(verdict.standing) : !isKind(placement.place)) return no(rule);
    rules = rules.into(name);
  }
  return { recorded: true, rule };
}

function no(rule: Rule): Decision {
  return { recorded: false, rule };
}

/** A symbolic link counts as readable, since its target is never opened. So does a path that does not exist yet. */
function isReadable(folder: string, file: string): boolean {
  try {
    const stats = fs.lstatSync(onDisk(folder, file), { throwIfNoEntry: false });
    if (stats && !stats.isSymbolicLink()) fs.accessSync(onDisk(folder, file), fs.constants.R_OK);
    return true;
  } catch {
    return false;
  }
}

/**
 * Exempts a path from every rule and limit, by adding a line to the folder's `.turnbackignore`. This is the only write in a
 * folder that is not an operation. It only appends, so it needs no undo.
 */
export function includePath(store: Store, file: string): void {
  const ignoreFile = path.join(store.folder, '.turnbackignore');
  const literal = file.replace(/[\\*?[\] ]/g, '\\$&').replace(/[\r\n]/g, '?');
  const line = `!/${literal}${new Disk(store.folder).kindOf(file) === 'directory' ? '/' : ''}`;
  const bytes = readBytes(ignoreFile) ?? Buffer.alloc(0);
  const text = decodeNames(bytes);
  const lineEnd = /\r\n?|\n/.exec(text)?.[0] ?? '\n';
  const added = encodeText(`${/[^\r\n]$/.test(text) ? lineEnd : ''}${line}${lineEnd}`, encodingOf(bytes));
  if (
    text
      .trimEnd()
      .split(/[\r\n]/)
      .at(-1) !== line
  )
    fs.appendFileSync(ignoreFile, added);
  clearFailure(store);
}
