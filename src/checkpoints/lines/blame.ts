import { originsOf } from './follow';

// Carries each line's author along a file's versions.

/** Past this many different deleted lines, they are forgotten. */
const MOST_DELETED = 100_000;

/** What becomes of a new line that was there earlier. */
export interface Returning<Author> {
  bringsBack?: boolean;
  outranks?: (author: Author | undefined, old: Author | undefined) => boolean;
}

export class LineAuthors<Author> {
  lines: string[] = [];
  authors: (Author | undefined)[] = [];
  /** By each line's text, latest last. */
  private readonly deleted = new Map<string, (Author | undefined)[]>();

  /**
   * Goes on to the next version. `authorOf` names the author of each new line. With `bringsBack`, as for an undo, a new
   * line that was there earlier has its old author, unless the new one `outranks` it.
   */
  advance(
    next: string[],
    authorOf: (index: number) => Author | undefined,
    { bringsBack = false, outranks }: Returning<Author> = {},
  ): void {
    const origins = originsOf(this.lines, next);
    const kept = new Set(origins);
    const authors: (Author | undefined)[] = [];
    // From the end, so that equal lines come back in the order in which they went.
    for (let i = next.length - 1; i >= 0; i--) {
      const origin = origins[i];
      const earlier = origin === undefined && bringsBack ? this.deleted.get(next[i] ?? '') : undefined;
      const author = origin === undefined ? authorOf(i) : this.authors[origin];
      if (earlier?.length) {
        const old = earlier.pop();
        authors[i] = outranks?.(author, old) ? author : old;
      } else authors[i] = author;
    }
    if (this.deleted.size > MOST_DELETED) this.deleted.clear();
    this.lines.forEach((line, i) => {
      if (!kept.has(i) && !this.deleted.get(line)?.push(this.authors[i])) this.deleted.set(line, [this.authors[i]]);
    });
    [this.lines, this.authors] = [next, authors];
  }
}
