/** Runs work in this process with the clock off by this much. */
export async function withClock<T>(offsetMs: number, work: () => Promise<T>): Promise<T> {
  const { now } = Date;
  Date.now = () => now() + offsetMs;
  try {
    return await work();
  } finally {
    Date.now = now;
  }
}
