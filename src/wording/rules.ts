import type { Rule } from '../app';
import { nameOf } from '../system/paths';

/** A clause that says why a path is recorded, or is not. */
export function ruleText(rule: Rule): string {
  switch (rule.kind) {
    case 'none':
      return 'no rule leaves it out';
    case 'recording-off':
      return 'recording is off';
    case 'tracked':
      return 'git tracks it';
    case 'submodule':
      return 'a submodule';
    case 'ignore-line':
      return rule.line;
    case 'dependency':
      return `${rule.path} is a dependency folder or a cache`;
    case 'build-output':
      return `${rule.path} is build output in which git tracks nothing`;
    case 'over-budget':
      return `${rule.path} was over the limits`;
    case 'too-large':
      return `it is new and larger than ${rule.maxFileMiB} MiB (maxFileMiB)`;
    case 'unreadable-file':
      return 'it cannot be read';
    case 'unreadable-parent':
      return `${rule.path} cannot be read`;
    case 'special':
      return `${rule.path} is no file, link or folder`;
    case 'below-file':
      return `${rule.path} is a file or a link, and links are not followed`;
    case 'dot-git':
      return nameOf(rule.path) === '.git'
        ? "git's own data is never recorded"
        : `${rule.path} is version control's own data, which is never recorded`;
    case 'data':
      return `${rule.path} is git's or Turnback's own data, which is never recorded`;
    case 'worktree':
      return `${rule.path} is a linked worktree, with a history of its own`;
  }
}
