// Explains whether a path is recorded, and includes one that is not.
import fs from 'node:fs';
import path from 'node:path';
import { readBytes } from '../../system/files';
import { ancestorsOf, nameOf, onDisk, parentOf } from '../../system/paths';
import { decodeText, encodeText, encodingOf } from '../../system/text';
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
  const text = decodeText(bytes);
  const lineEnd = text.includes('\r\n') ? '\r\n' : '\n';
  const added = encodeText(`${/[^\n]$/.test(text) ? lineEnd : ''}${line}${lineEnd}`, encodingOf(bytes));
  if (text.trimEnd().split(/\r?\n/).at(-1) !== line) fs.appendFileSync(ignoreFile, added);
  clearFailure(store);
}
