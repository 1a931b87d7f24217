import fs from 'node:fs';
import path from 'node:path';
import { replaceFile } from '../../system/files';
import { readText } from '../../system/text';
import type { Git } from './git';

// Git for Windows keeps neither inodes nor change times, so there its index can only compare size and modified time.
const STAT_CHECK =
  process.platform === 'win32' ? '\tcheckStat = minimal\n\ttrustctime = false\n\tfilemode = false\n' : '';

/** Git stores a file as its difference from another only by holding both in memory. It streams a larger one. */
export const MOST_DELTA_BYTES = 100 << 20;

/** Written by hand, so that the installed git's templates, default hash and ref format do not affect it. */
const SKELETON = {
  HEAD: 'ref: refs/heads/none\n',
  config: `[core]\n\trepositoryformatversion = 0\n\tbare = true\n\tlongpaths = true\n${STAT_CHECK}[gc]\n\tauto = 0\n`,
  'info/attributes': '* -text -filter -ident !eol !working-tree-encoding !diff\n',
};

/** Creates the shadow repository, or puts back any part of its skeleton that is missing or damaged. */
export function ensureShadow(directory: string): void {
  for (const folder of ['objects/pack', 'refs/checkpoints'])
    fs.mkdirSync(path.join(directory, folder), { recursive: true });
  for (const [name, content] of Object.entries(SKELETON)) {
    const file = path.join(directory, name);
    if (readText(file) !== content) replaceFile(file, content);
  }
}

/** Git for the shadow repository. It ignores the system's and the user's config. */
export function shadowGit(git: Git, directory: string): Git {
  const nowhere = path.join(directory, 'none');
  return git.with({
    config: [`core.bigFileThreshold=${MOST_DELTA_BYTES}`],
    variables: {
      GIT_DIR: directory,
      GIT_CONFIG_NOSYSTEM: '1',
      GIT_ATTR_NOSYSTEM: '1',
      GIT_CONFIG_GLOBAL: nowhere,
      HOME: nowhere,
      XDG_CONFIG_HOME: nowhere,
    },
  });
}

/** Lets git also read objects from another directory, for this call alone. */
export function alsoReading(git: Git, objects: string): Git {
  return git.with({ variables: { GIT_ALTERNATE_OBJECT_DIRECTORIES: `"${objects.replace(/["\\]/g, '\\$&')}"` } });
}
