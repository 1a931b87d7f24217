// A second extension in the same host. It logs each time that its timer is kept waiting.
const { appendFileSync, readFileSync } = require('node:fs');
const { homedir } = require('node:os');
const { join } = require('node:path');

const TICK_MS = 2;

/** How long this thread has been on a processor. The rest of a wait is other programs' doing. */
const busyMs = () => parseInt(readFileSync('/proc/thread-self/schedstat', 'utf8')) / 1e6;

exports.activate = () => {
  let last = { at: Date.now(), busy: busyMs() };
  setInterval(() => {
    const wait = { at: last.at, ms: Date.now() - last.at - TICK_MS, busyMs: busyMs() - last.busy };
    if (wait.ms >= 5) appendFileSync(join(homedir(), 'waits.jsonl'), `${JSON.stringify(wait)}\n`);
    last = { at: Date.now(), busy: busyMs() };
  }, TICK_MS);
};
