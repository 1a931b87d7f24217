// Makes turnback.vsix from the built bundles.
import { createVSIX } from '@vscode/vsce';
import { ROOT, VSIX } from './programs';

createVSIX({
  cwd: ROOT,
  packagePath: VSIX,
  dependencies: false,
  allowMissingRepository: true,
  rewriteRelativeLinks: false,
}).catch((error: unknown) => {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
});
