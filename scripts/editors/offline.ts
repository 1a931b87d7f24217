// The editors' built-in extensions call their makers whatever the settings say, so tests give them no network.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { ROOT } from '../programs';

const LOOPBACK_ONLY = join(ROOT, 'scripts/loopback-only.sh');

export function canGoOffline(): boolean {
  return spawnSync('sh', [LOOPBACK_ONLY, 'true']).status === 0;
}

/** Runs Node with only loopback, on systems that allow that. Returns its exit code. */
export function runOffline(nodeArguments: string[], variables: Record<string, string>): number {
  const [program, ...args] = [...(canGoOffline() ? ['sh', LOOPBACK_ONLY] : []), process.execPath, ...nodeArguments];
  return spawnSync(program, args, { stdio: 'inherit', env: { ...process.env, ...variables } }).status ?? 1;
}
