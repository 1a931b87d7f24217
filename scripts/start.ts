// Shows Turnback on a sample project, with no agent and without touching the person's own data.
import { spawn, spawnSync } from 'node:child_process';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { findDesktopEditor, separateProfile } from './editors/desktop';
import { findProgram, ROOT } from './programs';
import { makeSampleProject } from './sample-project';
import { Sandbox } from './sandbox';

const STARTUP_MS = 3000;

const sandbox = new Sandbox();
const project = makeSampleProject(sandbox);
console.log(`Recorded four scripted turns in ${project.folder}`);

const editor = process.argv.includes('--terminal') ? undefined : (findDesktopEditor() ?? findLauncher());
if (editor) openInEditor(editor);
else showInTerminal();

/** A `code` on PATH inside a remote terminal only talks to a window elsewhere, and cannot load an extension. */
function findLauncher(): string | undefined {
  const hasScreen = process.platform === 'darwin' || process.env.DISPLAY || process.env.WAYLAND_DISPLAY;
  return hasScreen && !process.env.VSCODE_IPC_HOOK_CLI ? findProgram('code', 'code-insiders', 'codium') : undefined;
}

function openInEditor(executable: string): void {
  const args = [project.folder, `--extensionDevelopmentPath=${ROOT}`, ...separateProfile(sandbox.root)];
  // X11 looks for its key in the home folder, which is now the sample's.
  const env = { XAUTHORITY: join(homedir(), '.Xauthority'), ...sandbox.env };
  const child = spawn(executable, args, { env, detached: true, stdio: 'ignore' });
  console.log('Opening VS Code. Choose Turnback in its activity bar.');
  // An editor that cannot start ends at once, and a failure to spawn it closes the child too.
  const watching = setTimeout(() => child.unref(), STARTUP_MS);
  child.once('error', () => undefined);
  child.once('close', (code) => {
    clearTimeout(watching);
    if (code === 0) return;
    console.log(`${executable} did not start.`);
    showInTerminal();
  });
}

function showInTerminal(): void {
  console.log('With no VS Code to open, here is the same job in the terminal.');
  const steps = ['log', 'show 4', 'diff --turn 4.3', 'changes --unreviewed', 'restore 4.4 --yes', 'undo', 'status'];
  const env = { ...sandbox.env, NO_COLOR: process.env.NO_COLOR, PAGER: 'cat' };
  for (const step of steps) {
    console.log(`\n$ turnback ${step}`);
    const command = [join(ROOT, 'dist', 'cli.js'), ...step.split(' ')];
    const { status } = spawnSync(process.execPath, command, { cwd: project.folder, env, stdio: 'inherit' });
    if (status !== 0) process.exit(1);
  }
  console.log(
    `\nTo go on: TURNBACK_HOME="${sandbox.env.TURNBACK_HOME}" node dist/cli.js -C "${project.folder}" --help`,
  );
}
