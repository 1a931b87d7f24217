export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? '' : 's'}`;
}

/** The first few, and how many more there are. */
export function some(items: string[], separator = ', '): string {
  const shown = items.slice(0, 3).join(separator);
  return items.length > 3 ? `${shown} and ${items.length - 3} more` : shown;
}

/** A prompt's first line, cut to fit in a sentence. */
export function headline(prompt: string, width = 60): string {
  const line = Array.from(
    prompt
      .trim()
      .split(/[\r\n]/, 1)[0]
      ?.slice(0, 2 * width + 2) ?? '',
  );
  return line.length > width ? `${line.slice(0, width - 1).join('')}…` : line.join('');
}
