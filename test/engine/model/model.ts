// The rules of revert, restore, apply, undo and redo, on files that are just a few slots. A merge goes slot by slot.

/** The last slot is the executable bit. */
export type File = number[];
export type Folder = Record<string, File | undefined>;

export const PATHS = ['a', 'd/b', 'd/c'];
export const SLOTS = 3;

const OVERLAP = Symbol('overlap');

export function same(a, b) {
  return JSON.stringify(a) === JSON.stringify(b);
}

function sameText(a, b) {
  return same(a?.slice(0, SLOTS), b?.slice(0, SLOTS));
}

function merge(ancestor, ours, theirs) {
  if (!ancestor || !ours || !theirs) return sameText(ours, theirs) ? ours : sameText(ours, ancestor) ? theirs : OVERLAP;
  const slots = ours.map((slot, i) =>
    ancestor[i] === theirs[i] || slot === theirs[i] ? slot : slot === ancestor[i] ? theirs[i] : OVERLAP,
  );
  return slots.includes(OVERLAP) ? OVERLAP : slots;
}

export class Model {
  turns = [];
  /** The folder before each operation. */
  replaced: Folder[] = [];
  private done = [];
  private undone = [];

  constructor(
    public disk: Folder,
    public head: Folder,
  ) {}

  moment() {
    return { disk: { ...this.disk }, head: { ...this.head } };
  }

  addTurn(chat, before) {
    this.turns.push({ chat, before, after: this.moment() });
    this.undone = [];
  }

  /** Each changed path with its base and its later version. */
  changes(before, after, exact) {
    const baseOf = (path) => {
      const [old, now, start, end] = [before.head[path], after.head[path], before.disk[path], after.disk[path]];
      if (exact || same(old, now) || same(start, end)) return start;
      const reached = merge(old, end, now);
      if ((!now && end) || (reached !== OVERLAP && !same(reached, end))) return start;
      const merged = merge(old, start, now);
      return merged === OVERLAP ? start : merged;
    };
    return PATHS.map((path) => ({ path, base: baseOf(path), later: after.disk[path] })).filter(
      ({ base, later }) => !same(base, later),
    );
  }

  /** The turns are taken back in the order given. */
  revertTurns(turns, exact, only?) {
    const [target, conflicts] = [{ ...this.disk }, new Set()];
    for (const turn of turns) {
      for (const { path, base, later } of this.changes(turn.before, turn.after, exact)) {
        if (only && path !== only) continue;
        const merged = merge(later, target[path], base);
        if (merged === OVERLAP) conflicts.add(path);
        target[path] = merged === OVERLAP ? base : merged;
      }
    }
    return { target, conflicts };
  }

  /** The turn may be another folder's. */
  apply(turn, only?) {
    const [target, conflicts] = [{ ...this.disk }, new Set()];
    for (const { path, base, later } of this.changes(turn.before, turn.after, true)) {
      if (only && path !== only) continue;
      const merged = merge(base, target[path], later);
      if (merged === OVERLAP) conflicts.add(path);
      target[path] = merged === OVERLAP ? later : merged;
    }
    return { target, conflicts };
  }

  restore(turn, exact) {
    const bases = this.changes(turn.before, this.moment(), exact).map(({ path, base }) => [path, base]);
    return { target: { ...this.disk, ...Object.fromEntries(bases) }, conflicts: new Set() };
  }

  discard() {
    return { target: { ...this.head }, conflicts: new Set() };
  }

  /** Undefined when there is nothing to take back. */
  reverse(kind) {
    const operation = (kind === 'undo' ? this.done : this.undone).at(-1);
    if (!operation) return undefined;
    const touched = PATHS.filter((path) => !same(operation.before[path], operation.after[path]));
    return {
      target: { ...this.disk, ...Object.fromEntries(touched.map((path) => [path, operation.before[path]])) },
      conflicts: new Set(touched.filter((path) => !same(this.disk[path], operation.after[path]))),
    };
  }

  /** Returns the paths of a refusal, or none. */
  carryOut(kind, { target, conflicts }, choice) {
    const changing = PATHS.filter((path) => !same(target[path], this.disk[path]));
    const conflicting = changing.filter((path) => conflicts.has(path));
    if (!choice && conflicting.length > 0) return conflicting;
    const written = changing.filter((path) => choice !== 'skip' || !conflicts.has(path));
    if (written.length === 0 && kind !== 'undo' && kind !== 'redo') return [];

    const before = { ...this.disk };
    for (const path of written) this.disk[path] = target[path];
    const operation = { before, after: { ...this.disk } };
    this.replaced.push(before);
    if (kind === 'undo') {
      this.done.pop();
      this.undone.push(operation);
    } else {
      this.done.push(operation);
      this.undone = kind === 'redo' ? this.undone.slice(0, -1) : [];
    }
    return [];
  }
}
