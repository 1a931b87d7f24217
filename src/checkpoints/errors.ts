/** Codes that mean "refused, and nothing changed". */
export const REFUSALS = [
  'busy',
  'conflict',
  'changed-since',
  'not-found',
  'needs-confirmation',
  'cancelled',
  'unsafe-folder',
  'folder-removed',
  'no-git',
  'no-repository',
  'damaged',
  'newer-format',
  'recording-off',
  'paused',
  'locked',
  'exists',
  'bad-config',
  'unsupported',
] as const;

export type ErrorCode = (typeof REFUSALS)[number] | 'usage' | 'git-failed' | 'timeout' | 'failed';

/** An error whose message is fit to show: what happened, what was left untouched, and what to do next. */
export class TurnbackError extends Error {
  constructor(
    readonly code: ErrorCode,
    message: string,
    readonly paths: string[] = [],
  ) {
    super(message);
  }

  get isRefusal(): boolean {
    return REFUSALS.some((code) => code === this.code);
  }
}

export function hasCode(error: unknown, ...codes: string[]): boolean {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' && codes.includes(error.code);
}

export function messageOf(error: unknown): string {
  if (hasCode(error, 'ENOSPC', 'EDQUOT')) return 'The disk is full.';
  return error instanceof Error ? error.message : String(error);
}
