import { childOf } from '../../system/paths';
import type { DirectoryItem } from '../disk/disk';
import { TEMPORARY_NAME } from '../disk/temporary-file';
import type { Rule } from '../model/notes';
import { isVersionControlName } from '../model/special-files';
import type { Kind, Omission } from './listing';
import type { Rules, Standing } from './rules';

// The one decision on what becomes of a name in a directory. A scan acts on it, and `explainPath` reports it.

export interface Placement {
  /** A file's kind in the listing, `entered` for a directory to list, or why it is left out. `hidden` is not even noted. */
  place: Kind | 'entered' | Omission | 'hidden';
  /** Missing when no rule applies, or when the name takes its directory's standing. */
  rule?: () => Rule;
}

const TRACKED: Placement = { place: 'tracked', rule: () => ({ kind: 'tracked' }) };
const ENTERED: Placement = { place: 'entered' };

/** `forced` are the names to list whatever the rules say; that of a directory ends in a slash. */
export function placeOf(
  rules: Rules,
  directory: string,
  { name, kind }: DirectoryItem,
  forced?: ReadonlySet<string>,
): Placement {
  if (isVersionControlName(name, directory))
    return barred(
      name === '.git' ? 'hidden' : name.toLowerCase() === '.git' ? 'name' : 'ignored',
      'dot-git',
      directory,
      name,
    );
  if (name.startsWith('.') && TEMPORARY_NAME.test(name)) return barred('hidden', 'data', directory, name);
  if (kind === 'other') return barred('ignored', 'special', directory, name);
  if (kind === 'file') {
    if (rules.tracks(name)) return TRACKED;
    const { standing, rule } = rules.judge(name, false);
    return { place: !isWanted(standing) && forced?.has(name) ? 'followed' : standing, rule };
  }
  if (rules.isOffLimits(name)) return barred('ignored', 'data', directory, name);
  if (rules.tracks(`${name}/`) || forced?.has(`${name}/`)) return ENTERED;
  const { standing, rule } = rules.judge(name, true);
  // What a repository tracks counts towards no limit.
  const isEntered =
    isWanted(standing) || rules.includesInside(name) || (standing === 'over-budget' && rules.isRepository(name));
  return { place: isEntered ? 'entered' : standing, rule };
}

export function isWanted(standing: Standing): boolean {
  return standing === 'plain' || standing === 'included';
}

function barred(
  place: Placement['place'],
  kind: 'dot-git' | 'data' | 'special',
  directory: string,
  name: string,
): Placement {
  return { place, rule: () => ({ kind, path: childOf(directory, name) }) };
}
