import os from 'node:os';
import { clientOf } from '../git/client';
import { Git } from '../git/git';
import type { DataDirectory } from '../store/data-directory';

/** Undefined if git is missing or gives no answer. */
export async function gitVersion(data: DataDirectory): Promise<string | undefined> {
  try {
    const client = await clientOf(
      new Git({ program: data.gitPath, env: data.env, cwd: os.tmpdir(), timeoutMs: 10_000 }),
    );
    const { installed, major, minor, patch } = await client.version();
    return installed ? `${major}.${minor}.${patch}` : undefined;
  } catch {
    return undefined;
  }
}
