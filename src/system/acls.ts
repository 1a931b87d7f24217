// Linux's access control lists. Node cannot see them, so this asks coreutils. Names go through xargs, since they are bytes.
import { spawn } from 'node:child_process';
import { readText } from './text';

/** With an ACL, a file's group bits are only its mask: the most that the ACL grants to anyone. */
export function mayHideAcl(permissions: number): boolean {
  const beyondOthers = (permissions >> 3) & ~permissions & 0o7;
  return process.platform === 'linux' && beyondOthers !== 0 && !isDefault(permissions);
}

/** The low 32 bits of the inode of each of these that has an ACL. Empty where `ls` cannot tell. */
export async function inodesWithAcl(files: (string | Buffer)[]): Promise<Set<number>> {
  if (process.platform !== 'linux' || files.length === 0) return new Set();
  const { output } = await xargs(['ls', '-ldinq', '--'], files);
  return new Set(
    Array.from(output.matchAll(/^ *(\d+) \S{10}\+/gm), ([, inode = '']) => Number(BigInt(inode) & 0xffffffffn)),
  );
}

/** Gives `to` exactly the ACL and the bits of `from`. False if that failed. */
export async function copyAcl(from: string | Buffer, to: string | Buffer): Promise<boolean> {
  return (await xargs(['cp', '--attributes-only', '--preserve=mode', '--'], [from, to])).ok;
}

let umask: number | undefined;

/** Under a umask of 002, every new file looks as if it had a mask. */
function isDefault(permissions: number): boolean {
  if (permissions !== 0o664 && permissions !== 0o775) return false;
  umask ??= parseInt(/^Umask:\s*(\d+)/m.exec(readText('/proc/self/status') ?? '')?.[1] ?? '22', 8);
  return (umask & 0o020) === 0;
}

function xargs(command: string[], files: (string | Buffer)[]): Promise<{ ok: boolean; output: string }> {
  return new Promise((resolve) => {
    const env = { PATH: `/usr/bin:/bin:${process.env.PATH ?? ''}`, LC_ALL: 'C' };
    const child = spawn('xargs', ['-0', ...command], { cwd: '/', env, stdio: ['pipe', 'pipe', 'ignore'] });
    let output = '';
    child.stdout.on('data', (chunk: Buffer) => (output += chunk.toString('latin1')));
    child.on('error', () => resolve({ ok: false, output }));
    child.on('close', (code) => resolve({ ok: code === 0, output }));
    child.stdin.on('error', () => undefined);
    child.stdin.end(Buffer.concat(files.flatMap((file) => [Buffer.from(file), Buffer.of(0)])));
  });
}
