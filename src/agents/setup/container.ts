import fs from 'node:fs';
import type { DataDirectory } from '../../checkpoints';
import { replaceFile } from '../../system/files';
import { upwardsFrom } from '../../system/paths';
import { readText } from '../../system/text';
import { agentsFile } from '../last-heard';

/** In a container whose data directory is on no mount of its own, a rebuild erases the history. */
export function isErasedByRebuild(data: DataDirectory): boolean {
  return isInContainer(data.env) && !isMounted(data.path);
}

/** True only the first time that `isErasedByRebuild` is. */
export function takeContainerWarning(data: DataDirectory): boolean {
  const said = agentsFile(data, 'container-note-shown');
  if (fs.existsSync(said) || !isErasedByRebuild(data)) return false;
  data.ensure();
  replaceFile(said, '');
  return true;
}

function isInContainer(env: NodeJS.ProcessEnv): boolean {
  const byVariable = [env.REMOTE_CONTAINERS, env.CODESPACES, env.DEVCONTAINER, env.container].some(Boolean);
  return byVariable || fs.existsSync('/.dockerenv') || fs.existsSync('/run/.containerenv');
}

function isMounted(directory: string): boolean {
  const places = upwardsFrom(directory).slice(0, -1);
  return (readText('/proc/self/mounts') ?? '').split('\n').some((line) => {
    const [, place = '', type] = line.split(' ');
    return type !== 'tmpfs' && places.includes(place.replaceAll('\\040', ' '));
  });
}
