import ignore, { type Ignore } from 'ignore';
import { expectLongWork } from '../../system/deadline';
import { ancestorsOf, toByteKey } from '../../system/paths';
import type { Rule } from '../model/notes';

export interface Match {
  ignores: boolean;
  rule: () => Rule;
}

/** Patterns become regular expressions, and one with this many wildcards can backtrack for minutes on a long name. */
const MANY_WILDCARDS = /^(?!#)(?:[^*\n]*\*+(?!\*)){4}/m;

/** One file in git's ignore syntax. It judges a path by its own name alone: its parents have been judged before it. */
export class IgnoreFile {
  private compiled?: Ignore;
  private leads?: Ignore;

  /** `base` is the directory that the patterns start from, and ends in a slash unless it is empty. */
  constructor(
    private readonly source: string,
    private readonly base: string,
    private readonly text: string,
    private readonly ignoreCase: boolean,
  ) {}

  match(path: string, isDirectory: boolean): Match | undefined {
    const { ignored, unignored, rule } = this.matcher.test(this.local(path, isDirectory));
    return ignored || unignored
      ? {
          ignores: ignored,
          rule: () => ({ kind: 'ignore-line', line: rule?.mark ?? this.includingRule(path, isDirectory) }),
        }
      : undefined;
  }

  /** The library lets an ignored directory decide for all in it, even when another file has overruled that. */
  inside(directory: string): IgnoreFile {
    if (!this.match(directory, true)?.ignores) return this;
    const copy = new IgnoreFile(this.source, this.base, this.text, this.ignoreCase);
    const pattern = `!/${this.local(directory, true).replace(/[\\*?[\]]/g, '\\$&')}`;
    copy.compiled = this.compile([]).add(this.matcher).add({ pattern });
    return copy;
  }

  /** Whether a line such as `!build/keep.txt` names something inside this directory. */
  includesInside(directory: string): boolean {
    this.leads ??= this.compile(
      this.lines
        .filter(({ pattern }) => pattern.startsWith('!') && !pattern.startsWith('!**'))
        .flatMap(({ pattern }) => ancestorsOf(pattern.trimEnd().replace(/^!\/?|\/$/g, '')))
        .map((ancestor) => ({ pattern: `!/${ancestor}/` })),
    );
    return this.leads.test(this.local(directory, true)).unignored;
  }

  private includingRule(path: string, isDirectory: boolean): string {
    const local = this.local(path, isDirectory);
    return (
      this.lines.findLast((line) => line.pattern.startsWith('!') && this.compile([line]).test(local).unignored)?.mark ??
      this.source
    );
  }

  private get matcher(): Ignore {
    if (!this.compiled && MANY_WILDCARDS.test(this.text)) expectLongWork();
    return (this.compiled ??= this.compile(this.lines));
  }

  private get lines(): { pattern: string; mark: string }[] {
    return this.text
      .split(/\r?\n/)
      .map((line, i) => ({ pattern: bytewise(line), mark: `${this.source}:${i + 1}: ${line}` }));
  }

  private compile(patterns: { pattern: string; mark?: string }[]): Ignore {
    return ignore({ ignorecase: this.ignoreCase, allowRelativePaths: true }).add(patterns);
  }

  private local(path: string, isDirectory: boolean): string {
    return bytewise(path.slice(this.base.length)) + (isDirectory ? '/' : '');
  }
}

/** Git's wildcards match bytes. Those beyond ASCII become private-use characters, which have no case and are no spaces. */
function bytewise(text: string): string {
  const key = toByteKey(process.platform === 'darwin' ? text.normalize() : text);
  return key.replace(/[\x80-\xff]/g, (byte) => String.fromCharCode(0xe000 + byte.charCodeAt(0)));
}
