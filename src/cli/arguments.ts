import { InvalidArgumentError, Option, type Command } from 'commander';
import type { Scope, SpanRef } from '../app';
import { TurnbackError } from '../wording';

export interface ScopeOptions {
  turn?: string;
  chat?: string;
  since?: string;
  uncommitted?: boolean;
  exact?: boolean;
}

export function addScopeOptions(command: Command): void {
  const scopes = [
    new Option('--turn <turn>', 'one turn: a number, last or op:N (the default is last)'),
    new Option('--chat <id>', "everything since a chat's first turn"),
    new Option('--since <turn>', 'everything since just before a turn'),
    new Option('--uncommitted', "git's HEAD against the disk"),
  ];
  for (const scope of scopes)
    command.addOption(scope.conflicts(scopes.filter((other) => other !== scope).map((other) => other.name())));
  command.option('--exact', 'include what was committed or pulled meanwhile');
}

export function scopeOf({ turn = 'last', chat, since, uncommitted, exact }: ScopeOptions): Scope {
  if (uncommitted) return { kind: 'uncommitted' };
  if (chat !== undefined) return { kind: 'chat', chat, exact };
  return since === undefined
    ? { kind: 'turn', turn: turnRefOf(turn), exact }
    : { kind: 'since', turn: turnRefOf(since), exact };
}

export function turnRefOf(text = ''): SpanRef {
  if (/^\d+$/.test(text)) return Number(text);
  if (text === 'last' || /^op:\d+$/.test(text)) return text as SpanRef;
  throw new TurnbackError('usage', `"${text}" is no turn. Give a number from turnback log, last or op:N.`);
}

export function countingNumber(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Give a whole number from 1.');
  return Number(text);
}

export function notEmpty(text: string): string {
  if (text === '') throw new InvalidArgumentError('It is empty.');
  return text;
}
