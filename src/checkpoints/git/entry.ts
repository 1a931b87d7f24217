import { gitModeOf, permissionsIn, type Stamp } from './stamp';
import { EXECUTABLE, LINK, type TreeItem } from './trees';

/** One version of a file or link. */
export interface Entry extends TreeItem {
  /** All its permission bits, where they are known. */
  permissions?: number;
  /** It had an ACL, which is not recorded. Its group bits are then that ACL's mask. Comparisons disregard this. */
  hasAcl?: boolean;
}

/** A directory's mode is recorded with this bit if it has an ACL. */
export const HAS_ACL = 0o10000;
/** Masks the bits of what has lost its ACL. */
export const OWNER_ONLY = 0o7700;
/** Stands for any mode that lets everyone in. */
export const OPEN_DIRECTORY = 0o755;

export function sameEntry(a: Entry | undefined, b: Entry | undefined): boolean {
  if (!a || !b) return a === b;
  const known = a.permissions !== undefined && b.permissions !== undefined;
  return a.oid === b.oid && a.mode === b.mode && (!known || a.permissions === b.permissions);
}

export function isLink(entry: Entry): boolean {
  return entry.mode === LINK;
}

/** Bits that a checkout could have given, so that a tracked file need not record them. */
export function isUsual(permissions: number): boolean {
  return permissions === 0o644 || permissions === 0o755 || permissions === 0o664 || permissions === 0o775;
}

/** Whether a file's git mode says all that a checkpoint must know of its bits. */
export function hasImpliedPermissions(stamp: Stamp, isTracked: boolean): boolean {
  return process.platform === 'win32' || (isTracked && isUsual(permissionsIn(stamp))) || gitModeOf(stamp) === LINK;
}

/** The same bits, executable by those who may read it, or by nobody. */
export function withMode(permissions: number, mode: number): number {
  if ((mode === EXECUTABLE) === Boolean(permissions & 0o100)) return permissions;
  return mode === EXECUTABLE ? permissions | 0o100 | ((permissions & 0o044) >> 2) : permissions & ~0o111;
}

/** A directory's permission bits, if they keep anyone out. */
export function privateModeOf(mode: number): number | undefined {
  return process.platform === 'win32' || (mode & 0o055) === 0o055 ? undefined : mode & 0o7777;
}
