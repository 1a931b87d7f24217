// The entry point that the editor calls, on the desktop and in the browser builds alike.
import Mocha from 'mocha';
import { writeFileSync } from 'node:fs';
import { format } from 'node:util';

export async function run(): Promise<void> {
  // What an extension host prints does not reliably reach the terminal, so the report goes through a file.
  const lines: string[] = [];
  Object.assign(Mocha.reporters.Base, { consoleLog: (...args: unknown[]) => lines.push(format(...args)) });
  const mocha = new Mocha({ timeout: 60_000, slow: 5000, color: false });
  mocha.suite.emit('pre-require', globalThis, '', mocha);
  await import('./manifest.test');
  await import('./turns.test');
  await import('./versions.test');
  await import('./reverts.test');
  await import('./settings.test');
  await import('./worker.test');
  const failures = await new Promise<number>((resolve) => mocha.run(resolve));
  writeFileSync(process.env.TURNBACK_TEST_REPORT ?? '', lines.join('\n'));
  if (failures > 0) throw new Error(`${failures} editor tests failed.`);
}
