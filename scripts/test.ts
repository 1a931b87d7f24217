// Runs CI's suites, and closes with one line that sums them.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { stripVTControlCharacters } from 'node:util';
import { scripts } from '../package.json';
import { canInstall } from './conda';
import { findBrowser } from './editors/browser';
import { type BrowserBuild, CODE_SERVER, OPENVSCODE_SERVER } from './editors/browser-builds';
import { canGoOffline } from './editors/offline';

interface Suite {
  title: string;
  script: keyof typeof scripts;
  /** What this machine lacks to run it. */
  missing?: string;
}

const SUITES: Suite[] = [
  { title: 'Engine and command line', script: 'test:node' },
  { title: 'Extension, inside the editor', script: 'test:editor' },
  { title: 'Packages', script: 'test:packages' },
  { title: 'Installed package, by clicks and keys', script: 'test:ui:ci', missing: missingFor(CODE_SERVER) },
  {
    title: 'Installed package, in the oldest supported editor',
    script: 'test:ui:oldest',
    missing: missingFor(OPENVSCODE_SERVER) ?? missingNamespaces(),
  },
];

async function main(): Promise<void> {
  const total = { passed: 0, failed: 0, skipped: 0 };
  for (const { title, script, missing } of SUITES) {
    console.log(`\n== ${title}`);
    if (missing) {
      console.log(`Not run: it needs ${missing}.`);
      total[process.env.CI ? 'failed' : 'skipped']++;
      continue;
    }
    const { output, succeeded } = await runScript(script);
    const count = (word: string): number =>
      Number([...output.matchAll(new RegExp(`^ *(\\d+) ${word}\\b`, 'gm'))].at(-1)?.[1] ?? 0);
    total.passed += count('passing');
    total.skipped += count('pending');
    // A suite that crashed, or ran nothing, has no failure of its own to count.
    total.failed += Math.max(count('failing'), succeeded && count('passing') > 0 ? 0 : 1);
  }
  const skipped = total.skipped > 0 ? `, ${total.skipped} skipped` : '';
  console.log(`\n${total.passed} passed, ${total.failed} failed${skipped}`);
  process.exitCode = total.failed > 0 ? 1 : 0;
}

async function runScript(script: Suite['script']): Promise<{ output: string; succeeded: boolean }> {
  // Not through npm, which would build again for each suite. Its --ignore-scripts would reach the tests' own installs.
  const child = spawn(scripts[script], { shell: true, stdio: ['ignore', 'pipe', 'inherit'] });
  let output = '';
  child.stdout.on('data', (chunk: Buffer) => {
    output += chunk.toString();
    process.stdout.write(chunk);
  });
  const [code] = await once(child, 'close');
  return { output: stripVTControlCharacters(output), succeeded: code === 0 };
}

function missingFor(build: BrowserBuild): string | undefined {
  if (!findBrowser()) return 'Chromium or Chrome';
  return canInstall(build) ? undefined : `micromamba, to install ${build.name}`;
}

function missingNamespaces(): string | undefined {
  return canGoOffline() ? undefined : "Linux's network namespaces (unshare and ip)";
}

void main();
