export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? '' : 's'}`;
}

/** The first few, and how many more there are. */
export function some(items: string[], separator = ', ', unlisted = 0): string {
  const shown = items.slice(0, 3).join(separator);
  const more = Math.max(0, items.length - 3) + unlisted;
  return more > 0 ? `${shown} and ${more} more` : shown;
}

/** Who is speaking. The terminal names verbs and flags where the editor has buttons. */
export type Voice = 'terminal' | 'editor';
