import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { stripVTControlCharacters } from 'node:util';
import { TIME_LIMIT, type Scene } from './scene';

/** Once the terminal has shown this, since the last thing typed, the keys are typed. */
export type Exchange = [awaited: string | RegExp, keys: string];

interface Session {
  typed?: Exchange[];
  env?: NodeJS.ProcessEnv;
}

/** Runs the command line on a terminal of its own, and returns all that it showed. */
export function onTerminal(scene: Scene, args: string, session: Session = {}) {
  return programOnTerminal(scene, `"${process.execPath}" "${scene.cli}" ${args}`, session);
}

/** The terminal has 24 rows of 100 columns. */
export async function programOnTerminal(scene: Scene, command: string, { typed = [], env = {} }: Session) {
  const child = spawn('script', ['-qec', `stty rows 24 cols 100; exec ${command}`, '/dev/null'], {
    cwd: scene.project,
    env: { ...scene.env, ...env },
    ...TIME_LIMIT,
  });
  const left = [...typed];
  let [shown, seen] = ['', 0];
  child.stdout.setEncoding('utf8').on('data', (chunk) => {
    shown += chunk;
    const [awaited, keys] = left[0] ?? [];
    const fresh = stripVTControlCharacters(shown.slice(seen));
    if (!(typeof awaited === 'string' ? fresh.includes(awaited) : awaited?.test(fresh))) return;
    left.shift();
    seen = shown.length;
    child.stdin.write(keys);
  });
  const [status] = await once(child, 'close');
  const text = stripVTControlCharacters(shown).replaceAll('\r', '');
  assert.equal(left.length, 0, `It never showed ${left[0]?.[0]}:\n${text}`);
  return { shown, text, status };
}
