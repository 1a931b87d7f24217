import { withCommitsSet, type Action, type Scope } from '../app';

/** The editor always shows a scope's own commits, so they count as its work unless the person chose to leave them. */
export function withOwnCommits(input: unknown): unknown {
  const { scope, action } = (input ?? {}) as { scope?: Scope; action?: Action };
  if (scope) return { ...(input as object), scope: { ...scope, withCommits: scope.withCommits ?? true } };
  const given = action && ('scope' in action ? action.scope : action);
  if (!action || (given && 'withCommits' in given && given.withCommits !== undefined)) return input;
  return { ...(input as object), action: withCommitsSet(action, true) };
}
