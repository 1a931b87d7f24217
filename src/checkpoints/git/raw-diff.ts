import { splitNul } from '../../system/paths';
import type { TreeItem } from './trees';

export interface RawDifference {
  path: string;
  old?: TreeItem;
  now?: TreeItem;
}

const SUBMODULE = 0o160000;

/** Reads what `git diff-tree -z --no-renames` prints. A submodule counts as no file. */
export function rawDifferences(output: Buffer): RawDifference[] {
  const item = (mode = '', oid = ''): TreeItem | undefined =>
    [0, SUBMODULE].includes(parseInt(mode, 8)) ? undefined : { mode: parseInt(mode, 8), oid };
  const fields = splitNul(output);
  const rows = [];
  for (let i = 0; i < fields.length; i += 2) {
    const [row = '', path = ''] = fields.slice(i, i + 2);
    const [oldMode, mode, oldOid, oid] = row.slice(1).split(' ');
    rows.push({ path, old: item(oldMode, oldOid), now: item(mode, oid) });
  }
  return rows;
}
