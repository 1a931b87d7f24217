import fs from 'node:fs';
import { ancestorsOf, nameOf, onDisk, parentOf } from '../paths';
import { withReader } from '../access';
import type { Session } from '../store/session';
import type { Store } from '../store/store';
import { Disk } from './disk';
import { OffLimits } from './off-limits';
import { IGNORE_FILES, Rules } from './rules';
import { loadScanState } from './scan-state';
import { heavyDirectories } from './snapshot';

export interface Explanation {
  path: string;
  recorded: boolean;
  /** The rule that decides. */
  rule: string;
}

/** Whether the next checkpoint would hold a path, which need not exist yet. */
export function explainPath(store: Store, file: string): Promise<Explanation> {
  return withReader(store, async (session) => ({ path: file, ...(await decide(session, file)) }));
}

async function decide(session: Session, file: string): Promise<Omit<Explanation, 'path'>> {
  const { store, settings } = session;
  const no = (rule: string): Omit<Explanation, 'path'> => ({ recorded: false, rule });
  if (!settings.recording) return no('recording is off');
  const barred = new OffLimits(store).reasonFor(file);
  if (barred !== undefined) return no(barred);
  const disk = new Disk(store.folder);
  let rules = await Rules.around(session, heavyDirectories(session));
  let rule = 'no rule leaves it out';
  let standing = 'plain';
  for (const step of file === '' ? [] : [...ancestorsOf(file), file]) {
    const name = nameOf(step);
    if (!isReadable(store.folder, parentOf(step))) return no(`${parentOf(step)} cannot be read`);
    const kind = disk.kindOf(step) ?? (step === file ? 'file' : 'directory');
    if (kind === 'other') return no(`${step} is no file, link or folder`);
    if (kind === 'file' && step !== file) return no(`${step} is a file or a link, and links are not followed`);
    if (step === file && !isReadable(store.folder, step)) return no('it cannot be read');
    rules = await rules.withMarkers(['.git', ...IGNORE_FILES]);
    await rules.loadTracked();
    if (kind === 'file' && rules.tracks(name)) return { recorded: true, rule: 'git tracks it' };
    const verdict = rules.judge(name, kind === 'directory');
    standing = verdict.standing;
    rule = verdict.rule?.() ?? rule;
    rules = rules.into(name);
  }
  if (standing === 'plain' && isNewAndLarge(session, disk, file))
    return no(`it is new and larger than ${settings.maxFileMiB} MiB (maxFileMiB)`);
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
