// What a resident process keeps in memory between jobs. In any other process these caches stay empty.

const UNUSED_MS = 10 * 60_000;

let isResident = false;

export function useResidentCaches(): void {
  isResident = true;
}

/** Drops what has long been unused, and the least recently used when the sizes add up to more than `capacity`. */
export class ResidentCache<Value> {
  /** Least recently used first. */
  private readonly kept = new Map<string, { value: Value; size: number; expiry: NodeJS.Timeout }>();
  private total = 0;

  constructor(private readonly capacity: number) {}

  get isInUse(): boolean {
    return isResident;
  }

  get(key: string): Value | undefined {
    const found = this.kept.get(key);
    if (!found) return undefined;
    this.kept.delete(key);
    this.kept.set(key, found);
    found.expiry.refresh();
    return found.value;
  }

  set(key: string, value: Value, size = 1): void {
    this.delete(key);
    if (!isResident || size > this.capacity) return;
    this.kept.set(key, { value, size, expiry: setTimeout(() => this.delete(key), UNUSED_MS).unref() });
    this.total += size;
    for (const oldest of this.kept.keys()) {
      if (this.total <= this.capacity) return;
      this.delete(oldest);
    }
  }

  delete(key: string): void {
    const found = this.kept.get(key);
    clearTimeout(found?.expiry);
    this.total -= found?.size ?? 0;
    this.kept.delete(key);
  }
}
