// One file's unreviewed work: its accepted lines, its present ones, and who made each difference.
import type { Hunk } from '../../model/changes';
import { diffLines } from '../hunks';

export interface Owner {
  /** The `key` of the turn. */
  turn: number;
  /** `typed`: the person's own, over an agent's. `touched`: the person edited among these lines, or may have. */
  mixed?: 'typed' | 'touched';
}

/** It has an owner just when it lies in a hunk. */
export interface Line {
  text: string;
  owner?: Owner;
}

export interface Pending {
  base: Line[];
  now: Line[];
  hunks: Hunk[];
}

/** Compares the sides afresh. A line that this moves into a hunk goes to a neighbour's owner, or else to `fallback`. */
export function pendingOf(base: Line[], now: Line[], fallback: Owner | ((line: string) => Owner)): Pending {
  const hunks = diffLines(textsOf(base), textsOf(now));
  const bare = (lines: Line[]): Line[] => lines.map((line) => (line.owner ? { text: line.text } : line));
  const pending = { base: bare(base), now: bare(now), hunks };
  for (const hunk of hunks) {
    const known = [...addedBy(hunk, now), ...removedBy(hunk, base)].find((line) => line.owner)?.owner;
    const own = (from: Line[], to: Line[], start: number, length: number): void =>
      from.slice(start, start + length).forEach(({ text, owner }, i) => {
        to[start + i] = {
          text,
          owner: owner ?? (typeof fallback === 'function' ? fallback(text) : (known ?? fallback)),
        };
      });
    own(base, pending.base, hunk.beforeStart, hunk.beforeLines);
    own(now, pending.now, hunk.afterStart, hunk.afterLines);
  }
  return pending;
}

export function addedBy<T>({ afterStart, afterLines }: Hunk, after: T[]): T[] {
  return after.slice(afterStart, afterStart + afterLines);
}

export function removedBy<T>({ beforeStart, beforeLines }: Hunk, before: T[]): T[] {
  return before.slice(beforeStart, beforeStart + beforeLines);
}

export function textsOf(lines: Line[]): string[] {
  return lines.map(({ text }) => text);
}

export function unowned(texts: string[]): Line[] {
  return texts.map((text) => ({ text }));
}

export function ownersIn({ base, now }: Pending): Owner[] {
  return [...base, ...now].flatMap(({ owner }) => owner ?? []);
}

/** Whether taking the hunk back may take something of the person's with it. */
export function isMixed({ base, now }: Pending, hunk: Hunk): boolean {
  return (hunk.afterLines > 0 ? addedBy(hunk, now) : removedBy(hunk, base)).some(({ owner }) => owner?.mixed);
}

export function markMixed({ base, now, hunks }: Pending): Pending {
  const mark = ({ text, owner }: Line): Line => ({
    text,
    owner: owner && { ...owner, mixed: owner.mixed ?? 'touched' },
  });
  return { base: base.map(mark), now: now.map(mark), hunks };
}
