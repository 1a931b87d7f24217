// A second extension in the same host. It logs each time that its timer is kept waiting.
const { appendFileSync } = require('node:fs');
const { homedir } = require('node:os');
const { join } = require('node:path');

const TICK_MS = 2;

exports.activate = () => {
  let last = Date.now();
  setInterval(() => {
    const ms = Date.now() - last - TICK_MS;
    if (ms >= 5) appendFileSync(join(homedir(), 'waits.jsonl'), `${JSON.stringify({ at: last, ms })}\n`);
    last = Date.now();
  }, TICK_MS);
};
