// Says whether a path is recorded, and has one recorded on request.
import fs from 'node:fs';
import path from 'node:path';
import { ancestorsOf, nameOf, onDisk, parentOf } from '../../system/paths';
import { readText } from '../../system/text';
import { withReader } from '../access/access';
import { Disk } from '../disk/disk';
import { OffLimits } from '../disk/off-limits';
import type { Rule } from '../model/notes';
import { IGNORE_FILES, Rules } from '../scan/rules';
import { loadScanState } from '../scan/scan-state';
import type { Session } from '../session/session';
import { clearFailure } from '../session/status';
import type { Store } from '../store/store';
import { heavyDirectories } from './snapshot';

export interface Explanation {
  path: string;
  recorded: boolean;
  /** The rule that decides. */
  rule: Rule;
}

/** Whether the next checkpoint would hold a path, which need not exist yet. */
export function explainPath(store: Store, file: string): Promise<Explanation> {
  return withReader(store, async (session) => ({ path: file, ...(await decide(session, file)) }));
}

async function decide(session: Session, file: string): Promise<Omit<Explanation, 'path'>> {
  const { store, settings } = session;
  const no = (rule: Rule): Omit<Explanation, 'path'> => ({ recorded: false, rule });
  if (!settings.recording) return no({ kind: 'recording-off' });
  const barred = new OffLimits(store).reasonFor(file);
  if (barred !== undefined) return no(barred);
  const disk = new Disk(store.folder);
  let rules = await Rules.around(session, heavyDirectories(session));
  let rule: Rule = { kind: 'none' };
  let standing = 'plain';
  for (const step of file === '' ? [] : [...ancestorsOf(file), file]) {
    const name = nameOf(step);
    if (!isReadable(store.folder, parentOf(step))) return no({ kind: 'unreadable-parent', path: parentOf(step) });
    const kind = disk.kindOf(step) ?? (step === file ? 'file' : 'directory');
    if (kind === 'other') return no({ kind: 'special', path: step });
    if (kind === 'file' && step !== file) return no({ kind: 'below-file', path: step });
    if (step === file && !isReadable(store.folder, step)) return no({ kind: 'unreadable-file' });
    rules = await rules.withMarkers(['.git', ...IGNORE_FILES]);
    await rules.loadTracked();
    if (kind === 'file' && rules.tracks(name)) return { recorded: true, rule: { kind: 'tracked' } };
    const verdict = rules.judge(name, kind === 'directory');
    standing = verdict.standing;
    rule = verdict.rule?.() ?? rule;
    rules = rules.into(name);
  }
  if (standing === 'plain' && isNewAndLarge(session, disk, file))
    return no({ kind: 'too-large', maxFileMiB: settings.maxFileMiB });
  return { recorded: standing === 'plain' || standing === 'included', rule };
}

function isNewAndLarge({ store, settings }: Session, disk: Disk, file: string): boolean {
  if (disk.kindOf(file) !== 'file' || fs.lstatSync(onDisk(store.folder, file)).size <= settings.maxFileMiB * 2 ** 20)
    return false;
  const { listing, skipped } = loadScanState(store);
  return !listing.kindOf(file) || skipped.has(file);
}

/** A link is read as itself, and what does not exist yet is no obstacle. */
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
 * Lifts every rule and limit from a path, by a line in the folder's `.turnbackignore`. This is the only write in a
 * folder that is not an operation. It only appends, so it needs no undo.
 */
export function includePath(store: Store, file: string): void {
  const ignoreFile = path.join(store.folder, '.turnbackignore');
  const literal = file.replace(/[\\*?[\] ]/g, '\\$&').replace(/[\r\n]/g, '?');
  const line = `!/${literal}${new Disk(store.folder).kindOf(file) === 'directory' ? '/' : ''}`;
  const text = readText(ignoreFile) ?? '';
  const lineEnd = text.includes('\r\n') ? '\r\n' : '\n';
  const added = Buffer.from(`${/[^\n]$/.test(text) ? lineEnd : ''}${line}${lineEnd}`, 'utf16le');
  const mark = text === '' ? undefined : fs.readFileSync(ignoreFile).readUInt8();
  const bytes = mark === 0xff ? added : mark === 0xfe ? added.swap16() : added.toString('utf16le');
  if (text.trimEnd().split(/\r?\n/).at(-1) !== line) fs.appendFileSync(ignoreFile, bytes);
  clearFailure(store);
}
