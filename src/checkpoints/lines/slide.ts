// Among repeated lines, the same change fits in several places. This picks the one that is easiest to read.

/** How many places are weighed for one run, and how far to look past blank lines. Both only bound the work. */
const MOST_PLACES = 100;
const MOST_BLANK_LINES = 20;

/** Moves the flags in `changed`, which mark one side's changed lines. `otherChanged` marks the other side's. */
export function slideChanges(lines: string[], changed: Uint8Array, otherChanged: Uint8Array): void {
  if (!changed.includes(1)) return;
  const opposite = placesOf(otherChanged);
  const run = new Run(lines, changed);
  while (run.next()) {
    const places = run.joinNeighbours();
    // Opposite a change on the other side, the two become one hunk.
    const best = places.findLast(({ place }) => opposite.has(place)) ?? easiestToRead(lines, places);
    while (best && run.place > best.place) run.up();
  }
}

/** `place` is the number of unchanged lines above the run, which is the same on both sides. */
interface Position {
  start: number;
  end: number;
  place: number;
}

/** A cursor on one run of changed lines after another. */
class Run implements Position {
  start = 0;
  end = 0;
  place = 0;

  constructor(
    private readonly lines: string[],
    private readonly changed: Uint8Array,
  ) {}

  next(): boolean {
    const start = this.changed.indexOf(1, this.end);
    if (start === -1) return false;
    this.place += start - this.end;
    this.start = this.end = start;
    this.grow();
    return true;
  }

  /** Absorbs every run that it can reach. Returns where it then fits, from the top, and rests at the last. */
  joinNeighbours(): Position[] {
    for (;;) {
      const length = this.end - this.start;
      while (this.up());
      const positions = [];
      do positions.push({ start: this.start, end: this.end, place: this.place });
      while (this.down());
      if (this.end - this.start === length) return positions;
    }
  }

  up(): boolean {
    if (this.start === 0 || this.lines[this.start - 1] !== this.lines[this.end - 1]) return false;
    this.changed[--this.start] = 1;
    this.changed[--this.end] = 0;
    this.place--;
    this.grow();
    return true;
  }

  private down(): boolean {
    if (this.lines[this.start] !== this.lines[this.end]) return false;
    this.changed[this.start++] = 0;
    this.changed[this.end++] = 1;
    this.place++;
    this.grow();
    return true;
  }

  private grow(): void {
    while (this.start > 0 && this.changed[this.start - 1]) this.start--;
    while (this.changed[this.end]) this.end++;
  }
}

function placesOf(changed: Uint8Array): Set<number> {
  const places = new Set<number>();
  let changedAbove = 0;
  for (let at = changed.indexOf(1); at !== -1; at = changed.indexOf(1, at + 1)) places.add(at - changedAbove++);
  return places;
}

/** The lowest position wins a tie, as in git. */
function easiestToRead(lines: string[], positions: Position[]): Position | undefined {
  if (positions.length === 1) return positions[0];
  let best: Position | undefined;
  let lowest = Infinity;
  for (const position of positions.slice(-MOST_PLACES)) {
    const cost = costOfCut(lines, position.start) + costOfCut(lines, position.end);
    if (cost <= lowest) [best, lowest] = [position, cost];
  }
  return best;
}

/** A cut reads best between blocks: next to a blank line, before a shallow line, and not before a block's last. */
function costOfCut(lines: string[], at: number): number {
  if (at === lines.length) return 0;
  const [above, below] = [nearestText(lines, at - 1, -1), nearestText(lines, at, 1)];
  const blankBonus = above.blankLines > 0 ? 4 : below.blankLines > 0 ? 3 : 0;
  const closesBlock = below.indent < above.indent && blankBonus === 0;
  return below.indent + Number(closesBlock) * 2 - blankBonus;
}

function nearestText(lines: string[], from: number, step: 1 | -1): { indent: number; blankLines: number } {
  let blankLines = 0;
  for (let line; blankLines < MOST_BLANK_LINES && (line = lines[from + step * blankLines]); blankLines++) {
    const textStart = line.search(/[^ \t\r\n]/);
    if (textStart !== -1) return { indent: line.slice(0, textStart).replaceAll('\t', '    ').length, blankLines };
  }
  return { indent: 0, blankLines };
}
