// How an error leaves the command, for a program to read.
import type { TurnbackError } from '../checkpoints';

export const EXIT = { failed: 1, wrongCall: 2, refused: 3 };

export function exitCodeOf(error: TurnbackError): number {
  return error.code === 'usage' ? EXIT.wrongCall : error.isRefusal ? EXIT.refused : EXIT.failed;
}

export function errorJson({ code, message, paths }: TurnbackError): object {
  return { error: { code, message, paths } };
}
