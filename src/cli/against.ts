// `--against`, for the verbs that read a scope.
import { Option, type Command } from 'commander';
import { findAttempt, type Scope, type SpanRef } from '../app';
import { addScopeOptions, notEmpty, scopeOf, turnRefOf, type ScopeOptions } from './arguments';
import type { Call } from './call';

export interface ReadingOptions extends ScopeOptions {
  against?: string;
}

export function addReadingOptions(command: Command): void {
  addScopeOptions(command);
  const meaning = 'compare with another worktree or fork, as it is or as FOLDER:TURN left it; --turn picks this side';
  command.addOption(
    new Option('--against <folder>', meaning)
      .argParser(notEmpty)
      .conflicts(['chat', 'since', 'uncommitted', 'unreviewed']),
  );
}

export function scopeToRead({ store, directory }: Call, options: ReadingOptions): Scope {
  const { against, turn } = options;
  if (against === undefined) return scopeOf(options);
  const [, name = against, theirs] = /^(.+?):((?:op:|\d+\.)?\d+|last)$/s.exec(against) ?? [];
  const refOf = (text?: string): SpanRef | undefined => (text === undefined ? undefined : turnRefOf(text));
  return { kind: 'versus', ours: refOf(turn), other: findAttempt(store, name, directory).id, theirs: refOf(theirs) };
}
