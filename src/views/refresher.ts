import type * as vscode from 'vscode';

const SETTLE_MS = 200;

/** Runs one piece of work whenever its input may have changed, never twice at once. `work` must not reject. */
export class Refresher implements vscode.Disposable {
  private running = Promise.resolve();
  private queued?: Promise<void>;
  private timer?: NodeJS.Timeout;
  private lastDuration = 0;

  constructor(private readonly work: () => Promise<void> | void) {}

  /** Resolves once the runs that were asked for with `now` are over. */
  get idle(): Promise<void> {
    return this.running;
  }

  /** Resolves after a run that began after this call. */
  now(): Promise<void> {
    this.queued ??= this.running.then(async () => {
      this.queued = undefined;
      const began = Date.now();
      await this.work();
      this.lastDuration = Date.now() - began;
    });
    this.running = this.queued;
    return this.queued;
  }

  /** For bursts of events. Slow work waits longer, so that a busy folder cannot keep a core busy. */
  soon(): void {
    this.timer ??= setTimeout(
      () => {
        this.timer = undefined;
        void this.now();
      },
      Math.max(SETTLE_MS, 3 * this.lastDuration),
    );
  }

  dispose(): void {
    clearTimeout(this.timer);
  }
}
