// What passes between a window and its worker. Node copies plain data; this stands in for the rest.
import { DataDirectory, messageOf, Store, TurnbackError, type ErrorCode } from '../checkpoints';

export type Request = { id: number } & ({ kind: 'run'; job: string; args: unknown[] } | { kind: 'cancel' });

export type Reply = { id: number } & (
  | { kind: 'progress'; done: number; total: number }
  | { kind: 'result'; value: unknown }
  | { kind: 'error'; error: PackedError }
);

/** A job's arguments hold at most one of each. */
export interface Controls {
  signal?: AbortSignal;
  onProgress?: (done: number, total: number) => void;
}

interface PackedError {
  message: string;
  stack?: string;
  code?: unknown;
  /** Present for a `TurnbackError`. */
  paths?: string[];
}

interface PackedData {
  env: NodeJS.ProcessEnv;
  gitPath: string;
}

type StandIn =
  | { standsFor: 'data'; data: PackedData }
  | { standsFor: 'store'; data: PackedData; id: string; folder: string }
  | { standsFor: keyof Controls };

/** The controls stay behind, in `controls`. */
export function packArguments(args: unknown[], controls: Controls): unknown[] {
  const packData = ({ env, gitPath }: DataDirectory): PackedData => ({ env: { ...env }, gitPath });
  return replaceWithin(args, (value): StandIn | undefined => {
    if (value instanceof DataDirectory) return { standsFor: 'data', data: packData(value) };
    if (value instanceof Store)
      return { standsFor: 'store', data: packData(value.data), id: value.id, folder: value.folder };
    if (value instanceof AbortSignal) {
      controls.signal = value;
      return { standsFor: 'signal' };
    }
    if (typeof value !== 'function') return undefined;
    controls.onProgress = value as Controls['onProgress'];
    return { standsFor: 'onProgress' };
  });
}

export function unpackArguments(args: unknown[], controls: Required<Controls>): unknown[] {
  return replaceWithin(args, (value) => {
    if (!('standsFor' in value)) return undefined;
    const standIn = value as StandIn;
    if (!('data' in standIn)) return controls[standIn.standsFor];
    const data = new DataDirectory(standIn.data.env, standIn.data.gitPath);
    return standIn.standsFor === 'data' ? data : new Store(data, standIn.id, standIn.folder);
  });
}

export function packError(error: unknown): PackedError {
  const { stack, code } = error instanceof Error ? (error as NodeJS.ErrnoException) : ({} as Partial<PackedError>);
  return { message: messageOf(error), stack, code, paths: error instanceof TurnbackError ? error.paths : undefined };
}

export function unpackError({ message, stack, code, paths }: PackedError): Error {
  const error = paths ? new TurnbackError(code as ErrorCode, message, paths) : new Error(message);
  return Object.assign(error, { stack, code });
}

/** It looks into objects at any depth. A list, which can be long, holds only plain data. */
function replaceWithin(args: unknown[], replacement: (value: object) => unknown): unknown[] {
  const visit = (value: unknown): unknown => {
    if (!(value instanceof Object) || Array.isArray(value)) return value;
    return replacement(value) ?? Object.fromEntries(Object.entries(value).map(([key, field]) => [key, visit(field)]));
  };
  return args.map(visit);
}
