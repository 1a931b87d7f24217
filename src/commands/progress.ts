import * as vscode from 'vscode';
import type { Controls } from '../app';
import { withoutLinks } from '../views/text/plain-text';

/** Most work is over before this, and a notification that only flashes is noise. */
const QUIET_MS = 600;

/** For work that cannot be stopped half-way. */
export async function withSpinner<T>(title: string, work: Promise<T>): Promise<T> {
  return vscode.window.withProgress(
    { location: vscode.ProgressLocation.Window, title: withoutLinks(title) },
    () => work,
  );
}

/** Shows progress and Cancel once the work proves to be long. */
export async function withCancellableProgress<T>(title: string, start: (controls: Controls) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  let report: ((percent: number) => void) | undefined;
  const work = start({
    signal: controller.signal,
    onProgress: (done, total) => report?.(Math.floor((100 * done) / total)),
  });
  const timer = setTimeout(() => {
    const options = { location: vscode.ProgressLocation.Notification, title: withoutLinks(title), cancellable: true };
    void vscode.window.withProgress(options, (progress, token) => {
      let reported = 0;
      report = (percent) => {
        if (percent > reported) progress.report({ increment: percent - reported });
        reported = Math.max(reported, percent);
      };
      token.onCancellationRequested(() => {
        controller.abort();
        // The click closes the notification, and putting the files back takes a moment.
        void withSpinner('Cancelling', Promise.allSettled([work]));
      });
      return Promise.allSettled([work]);
    });
  }, QUIET_MS);
  try {
    return await work;
  } finally {
    clearTimeout(timer);
  }
}
