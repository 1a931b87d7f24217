// Giving up root's rights.
export interface User {
  uid: number;
  gid: number;
}

/** Root's own groups, while this process can still return to being root. */
let rootGroups: { gid: number; all: number[] } | undefined;

/** Node has these on every system but Windows, where nobody is root. */
const posix = process as Required<NodeJS.Process> & { initgroups(user: number, group: number): void };

export function becomeUser({ uid, gid }: User, { mayReturn = false } = {}): void {
  if (mayReturn) rootGroups = { gid: posix.getegid(), all: posix.getgroups() };
  try {
    posix.initgroups(uid, gid);
  } catch {
    // The user has no name here, as is common in a container.
    posix.setgroups([gid]);
  }
  if (mayReturn) {
    posix.setegid(gid);
    posix.seteuid(uid);
  } else {
    posix.setgid(gid);
    posix.setuid(uid);
  }
}

/** Starts a command with the rights that this process was started with. */
export function asStarted<T>(start: () => T): T {
  if (!rootGroups) return start();
  const user = { uid: posix.geteuid(), gid: posix.getegid() };
  posix.seteuid(0);
  posix.setegid(rootGroups.gid);
  posix.setgroups(rootGroups.all);
  try {
    return start();
  } finally {
    becomeUser(user, { mayReturn: true });
  }
}
