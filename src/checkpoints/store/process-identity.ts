import fs from 'node:fs';
import os from 'node:os';
import { hasCode } from '../errors';
import { digest, readText } from '../files';
import type { ProcessIdentity } from '../model';

export function identifyProcess(pid: number): ProcessIdentity {
  return { pid, machine: thisMachine(), started: linuxProcess(pid)?.started };
}

/** Undefined for a process of another machine or container, which cannot be seen from here. */
export function isAlive({ pid, machine, started }: ProcessIdentity): boolean | undefined {
  if (machine !== thisMachine()) return undefined;
  try {
    process.kill(pid, 0);
  } catch (error) {
    if (!hasCode(error, 'EPERM')) return false;
  }
  const found = linuxProcess(pid);
  return !found || (!found.isZombie && (started === undefined || started === found.started));
}

let machine: string | undefined;

function thisMachine(): string {
  const namespace = '/proc/self/ns/pid';
  return (machine ??= digest(os.hostname() + (fs.existsSync(namespace) ? fs.readlinkSync(namespace) : '')).slice(0, 8));
}

function linuxProcess(pid: number): { started: string; isZombie: boolean } | undefined {
  const stat = readText(`/proc/${pid}/stat`);
  if (!stat) return undefined;
  // The program's name, in brackets, may hold spaces.
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  const boot = readText('/proc/sys/kernel/random/boot_id')?.slice(0, 8) ?? '';
  return { started: `${boot}-${fields[19] ?? ''}`, isZombie: fields[0] === 'Z' };
}
