// An error carries facts. Only a front end makes a sentence of them, in `src/wording`.

/** Everything that can go wrong, by kind. Each layer above adds its own kinds to this interface. */
export interface Faults {
  /** An error that Turnback did not foresee, in the words of Node or a library. */
  unexpected: { message: string };
  'disk-full': object;
  locked: { pid?: string };
  'needs-shell': { command: string };
  'program-not-started': { program: string; reason: string };
  'program-failed': { program: string; output: string; exitCode: number | null };
  'program-timeout': { program: string; seconds: number };
  'program-interrupted': { program: string };
  'no-browser': object;
  'no-page': { url: string };
  'no-picture': { program: string };
}

export type Fault<Kind extends keyof Faults = keyof Faults> = { [Each in Kind]: { kind: Each } & Faults[Each] }[Kind];

export class Failure extends Error {
  constructor(readonly fault: Fault) {
    super(JSON.stringify(fault));
  }
}

export function faultOf(error: unknown): Fault {
  if (error instanceof Failure) return error.fault;
  if (hasCode(error, 'ENOSPC', 'EDQUOT')) return { kind: 'disk-full' };
  return { kind: 'unexpected', message: error instanceof Error ? error.message : String(error) };
}

export function isFault<Kind extends keyof Faults>(
  error: unknown,
  ...kinds: Kind[]
): error is Failure & { fault: Fault<Kind> } {
  return error instanceof Failure && kinds.some((kind) => kind === error.fault.kind);
}

/** For Node's errors, such as `ENOENT`. */
export function hasCode(error: unknown, ...codes: string[]): boolean {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' && codes.includes(error.code);
}
