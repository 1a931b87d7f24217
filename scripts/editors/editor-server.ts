import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Sandbox } from '../sandbox';
import { type BrowserBuild, install } from './browser-builds';

export interface ServerOptions {
  /** A package to install first. */
  vsix?: string;
  settings?: Record<string, unknown>;
  /** Leave workspace trust on, so that folders open in Restricted Mode. */
  restricted?: boolean;
}

export interface EditorServer {
  /** Such as `127.0.0.1:41234`. */
  host: string;
  stop(): Promise<void>;
}

const QUIET_SETTINGS = {
  'workbench.startupEditor': 'none',
  'workbench.tips.enabled': false,
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.welcomePage.walkthroughs.openOnInstall': false,
  'workbench.hover.delay': 600_000,
  'editor.hover.enabled': false,
  'editor.cursorBlinking': 'solid',
  'terminal.integrated.gpuAcceleration': 'off',
  'chat.disableAIFeatures': true,
  'extensions.ignoreRecommendations': true,
  'security.workspace.trust.startupPrompt': 'never',
  'typescript.disableAutomaticTypeAcquisition': true,
};

/** Serves a throwaway editor on loopback, with no password, for tests and pictures only. */
export async function startEditorServer(
  build: BrowserBuild,
  sandbox: Sandbox,
  options: ServerOptions = {},
): Promise<EditorServer> {
  const [node, entry] = install(build);
  const userData = join(sandbox.root, 'editor');
  const command = [entry, `--user-data-dir=${userData}`, `--extensions-dir=${join(sandbox.root, 'extensions')}`];
  const env = { ...sandbox.env, EXTENSIONS_GALLERY: '{}', SHELL: '/bin/bash' };

  // code-server reads the user's settings here. openvscode-server keeps those in the browser, and reads the machine's.
  const settingsFolder = join(userData, build.name === 'code-server' ? 'User' : 'Machine');
  mkdirSync(settingsFolder, { recursive: true });
  writeFileSync(join(settingsFolder, 'settings.json'), JSON.stringify({ ...QUIET_SETTINGS, ...options.settings }));
  if (options.vsix) execFileSync(node, [...command, '--install-extension', options.vsix], { env, stdio: 'pipe' });

  const trust = options.restricted ? [] : ['--disable-workspace-trust'];
  const server = spawn(node, [...command, ...build.serveArguments, ...trust], { env, detached: true });
  const closed = once(server, 'exit');
  const killGroup = (): void => {
    if (server.pid && server.exitCode === null && server.signalCode === null) process.kill(-server.pid, 'SIGKILL');
  };
  process.once('exit', killGroup);

  let output = '';
  const host = await new Promise<string>((resolve, reject) => {
    const read = (chunk: Buffer): void => {
      output += chunk.toString();
      const port = /http:\/\/(?:127\.0\.0\.1|localhost):(\d+)\D/.exec(output)?.[1];
      if (port) resolve(`127.0.0.1:${port}`);
    };
    server.stdout.on('data', read);
    server.stderr.on('data', read);
    closed.then(() => reject(new Error(`${build.name} stopped before it was ready:\n${output}`)), reject);
  });
  return {
    host,
    stop: async () => {
      process.off('exit', killGroup);
      killGroup();
      await closed;
    },
  };
}
