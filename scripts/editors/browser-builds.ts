import { join } from 'node:path';
import { installPackage, type CondaPackage } from '../conda';

/** A build of VS Code that is served to a browser. */
export interface BrowserBuild extends CondaPackage {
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

/** Installs the build from conda-forge on first use, and gives its own Node and its entry script. */
export function install(build: BrowserBuild): [node: string, entry: string] {
  if (build.installedAt) return build.installedAt;
  const prefix = installPackage(build);
  return [join(prefix, 'bin', 'node'), join(prefix, 'share', build.name, build.entry)];
}
