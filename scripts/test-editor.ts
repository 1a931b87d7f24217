// Runs test/editor in a real editor: an installed desktop VS Code, else the browser build, else a downloaded one.
import { runTests } from '@vscode/test-electron';
import { build } from 'esbuild';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { findBrowser, launchBrowser } from './editors/browser';
import { canInstall } from './conda';
import { CODE_SERVER, install } from './editors/browser-builds';
import { findDesktopEditor, separateProfile } from './editors/desktop';
import { startEditorServer } from './editors/editor-server';
import { runOffline } from './editors/offline';
import { inCache, ROOT } from './programs';
import { Sandbox } from './sandbox';

const SUITE = inCache('editor-suite', 'index.js');
const TIME_LIMIT_MS = 300_000;

async function main(): Promise<void> {
  const desktop = findDesktopEditor();
  const inBrowser = !desktop && findBrowser() && canInstall(CODE_SERVER);
  if (inBrowser && !process.env.TURNBACK_TEST_OFFLINE) {
    install(CODE_SERVER);
    process.exitCode = runOffline([...process.execArgv, __filename], { TURNBACK_TEST_OFFLINE: '1' });
    return;
  }
  await build({
    entryPoints: [join(ROOT, 'test/editor/index.ts')],
    outfile: SUITE,
    bundle: true,
    platform: 'node',
    mainFields: ['module', 'main'],
    external: ['vscode', 'mocha'],
    sourcemap: 'inline',
  });
  const sandbox = new Sandbox();
  const report = join(sandbox.root, 'report.txt');
  Object.assign(sandbox.env, { TURNBACK_CHECKOUT: ROOT, TURNBACK_TEST_REPORT: report });
  const { folder } = sandbox.project('project');
  try {
    if (inBrowser) await runInBrowser(sandbox, folder);
    else await runOnDesktop(sandbox, folder, desktop);
    if (!existsSync(report)) throw new Error('The editor closed without running the tests.');
  } finally {
    if (existsSync(report)) console.log(readFileSync(report, 'utf8'));
    sandbox.remove();
  }
}

/** With no executable, test-electron downloads one. */
async function runOnDesktop(sandbox: Sandbox, folder: string, vscodeExecutablePath?: string): Promise<void> {
  console.log(`Editor: ${vscodeExecutablePath ?? 'a download of VS Code'}`);
  await runTests({
    vscodeExecutablePath,
    extensionDevelopmentPath: ROOT,
    extensionTestsPath: SUITE,
    extensionTestsEnv: sandbox.env,
    launchArgs: [folder, ...separateProfile(sandbox.root)],
  });
}

async function runInBrowser(sandbox: Sandbox, folder: string): Promise<void> {
  console.log(`Editor: ${CODE_SERVER.name} ${CODE_SERVER.version}`);
  const server = await startEditorServer(CODE_SERVER, sandbox);
  const browser = await launchBrowser();
  try {
    const page = await browser.newPage();
    const messages: string[] = [];
    await page.exposeFunction('codeAutomationLog', (_type: string, args: unknown[]) => messages.push(args.join(' ')));
    await page.addInitScript('window.codeAutomationExit = (code) => { window.testResult = { code }; }');
    const payload = JSON.stringify([
      ['extensionDevelopmentPath', `vscode-remote://${server.host}${ROOT}`],
      ['extensionTestsPath', `vscode-remote://${server.host}${SUITE}`],
    ]);
    await page.goto(`http://${server.host}/?${new URLSearchParams({ folder, payload }).toString()}`);
    await page.waitForFunction('window.testResult', undefined, { timeout: TIME_LIMIT_MS, polling: 200 });
    if ((await page.evaluate('window.testResult.code')) !== 0) {
      throw new Error(`The editor tests failed.\n${messages.slice(-10).join('\n')}`);
    }
  } finally {
    await browser.close();
    await server.stop();
  }
}

main().catch((error: unknown) => {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
});
