import path from 'node:path';
import { replaceFile, statOf } from '../../system/files';
import type { DataDirectory } from '../store/data-directory';

const HOUR_MS = 3600_000;

/** An hour after the last upkeep, or after the data directory was first used. */
export function isUpkeepDue(data: DataDirectory): boolean {
  const last = lastUpkeep(data);
  if (last === undefined && statOf(data.stores)) markUpkeep(data);
  return last !== undefined && Math.abs(Date.now() - last) > HOUR_MS;
}

export function lastUpkeep(data: DataDirectory): number | undefined {
  const stats = statOf(stampFile(data));
  return stats && Number(stats.mtimeMs);
}

export function markUpkeep(data: DataDirectory): void {
  replaceFile(stampFile(data), '');
}

function stampFile(data: DataDirectory): string {
  return path.join(data.path, 'last-upkeep');
}
