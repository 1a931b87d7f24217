// Tells work in progress that this process is ending, without keeping it from ending.

export const ENDING_SIGNALS: readonly NodeJS.Signals[] = ['SIGINT', 'SIGTERM', 'SIGHUP'];

const watchers = new Set<() => void>();

/** Calls `watcher` once, at an ending signal or at the exit. Returns the way to stop watching. */
export function watchProcessEnd(watcher: () => void): () => void {
  if (watchers.size === 0) {
    // First in line, so that those who listen only once can still be counted.
    for (const signal of ENDING_SIGNALS) process.prependListener(signal, onSignal);
    process.on('exit', tellWatchers);
  }
  watchers.add(watcher);
  return () => unwatch(watcher);
}

function unwatch(watcher: () => void): void {
  watchers.delete(watcher);
  if (watchers.size > 0) return;
  for (const signal of ENDING_SIGNALS) process.off(signal, onSignal);
  process.off('exit', tellWatchers);
}

function onSignal(signal: NodeJS.Signals): void {
  tellWatchers();
  // With no other listener, the signal would have ended the process.
  if (process.listenerCount(signal) === 0) process.kill(process.pid, signal);
}

function tellWatchers(): void {
  for (const watcher of [...watchers]) {
    watcher();
    unwatch(watcher);
  }
}
