// Makes the editor's package, npm's, and their sums from the built bundles. One commit always gives the same bytes.
import { execFileSync, execSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { createVSIX } from '@vscode/vsce';
import { name, version } from '../package.json';
import { EXTENSION_PAGE, ROOT, VSIX } from './programs';

const TARBALL = join(ROOT, 'turnback.tgz');

async function main(): Promise<void> {
  // A zip holds local times.
  process.env.TZ = 'UTC';
  process.env.SOURCE_DATE_EPOCH ??= execFileSync('git', ['log', '-1', '--format=%ct'], { cwd: ROOT }).toString().trim();
  await createVSIX({
    cwd: ROOT,
    packagePath: VSIX,
    dependencies: false,
    allowMissingRepository: true,
    readmePath: EXTENSION_PAGE,
  });

  execSync('npm pack --ignore-scripts --silent', { cwd: ROOT });
  renameSync(join(ROOT, `${name}-${version}.tgz`), TARBALL);

  const sumOf = (file: string): string =>
    `${createHash('sha256').update(readFileSync(file)).digest('hex')}  ${basename(file)}\n`;
  writeFileSync(join(ROOT, 'SHA256SUMS'), [VSIX, TARBALL].map(sumOf).join(''));
}

main().catch((error: unknown) => {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
});
