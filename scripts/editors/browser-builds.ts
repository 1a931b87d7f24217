import { execFileSync } from 'node:child_process';
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { findProgram, inCache } from '../programs';

/** A build of VS Code that is served to a browser. */
export interface BrowserBuild {
  name: string;
  version: string;
  entry: string;
  serveArguments: string[];
  /** For a build that does not come from conda-forge. */
  installedAt?: [node: string, entry: string];
}

export const CODE_SERVER: BrowserBuild = {
  name: 'code-server',
  version: '4.114.0',
  entry: 'out/node/entry.js',
  serveArguments: ['--bind-addr=127.0.0.1:0', '--auth=none', '--disable-telemetry', '--disable-update-check'],
};

/** The oldest supported VS Code. Like the desktop, and unlike code-server, it refuses proposed API. */
export const OPENVSCODE_SERVER: BrowserBuild = {
  name: 'openvscode-server',
  version: '1.96.0',
  entry: 'out/server-main.js',
  serveArguments: ['--host=127.0.0.1', '--port=0', '--without-connection-token', '--telemetry-level=off'],
};

export function canInstall(build: BrowserBuild): boolean {
  return existsSync(finishedMark(build)) || (process.platform !== 'win32' && findInstaller() !== undefined);
}

/** Installs the build from conda-forge on first use, and gives its own Node and its entry script. */
export function install(build: BrowserBuild): [node: string, entry: string] {
  if (build.installedAt) return build.installedAt;
  const prefix = prefixOf(build);
  if (!existsSync(finishedMark(build))) {
    const installer = findInstaller();
    if (!installer) throw new Error(`Install micromamba, so that ${build.name} can be fetched from conda-forge.`);
    rmSync(prefix, { recursive: true, force: true });
    const source = ['--override-channels', '--channel', 'conda-forge', `${build.name}=${build.version}`];
    execFileSync(installer, ['create', '--quiet', '--yes', '--prefix', prefix, ...source], { stdio: 'inherit' });
    writeFileSync(finishedMark(build), '');
  }
  return [join(prefix, 'bin', 'node'), join(prefix, 'share', build.name, build.entry)];
}

function findInstaller(): string | undefined {
  return findProgram('micromamba', 'mamba', 'conda');
}

function prefixOf(build: BrowserBuild): string {
  return inCache('editors', `${build.name}-${build.version}`);
}

function finishedMark(build: BrowserBuild): string {
  return join(prefixOf(build), 'installed');
}
