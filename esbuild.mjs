import { build } from 'esbuild';

const debug = process.argv.includes('--debug');

const shared = {
  bundle: true,
  platform: 'node',
  target: 'node18',
  // The CommonJS build of jsonc-parser loads its parts in a way that a bundler cannot follow.
  mainFields: ['module', 'main'],
  minify: !debug,
  sourcemap: debug,
  logLevel: 'warning',
};

await Promise.all([
  build({ ...shared, entryPoints: ['src/extension.ts'], outfile: 'dist/extension.js', external: ['vscode'] }),
  build({ ...shared, entryPoints: ['src/commands/setup/uninstall.ts'], outfile: 'dist/uninstall.js' }),
  build({ ...shared, entryPoints: ['src/agents/hook/main.ts'], outfile: 'dist/hook.js' }),
  build({ ...shared, entryPoints: ['src/cli/main.ts'], outfile: 'dist/cli.js', banner: { js: '#!/usr/bin/env node' } }),
]);
