// Makes a fresh clone ready to run. It imports only Node, since nothing is installed yet.
import { execSync } from 'node:child_process';
import { statSync } from 'node:fs';

const modified = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

const installed = modified('node_modules/.package-lock.json');
if (installed < modified('package-lock.json')) {
  execSync(`npm ${installed ? 'install' : 'ci'} --no-audit --no-fund`, { stdio: 'inherit' });
}
execSync('node esbuild.mjs', { stdio: 'inherit' });
