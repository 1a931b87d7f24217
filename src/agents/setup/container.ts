import fs from 'node:fs';
import { readText, replaceFile, upwardsFrom, type DataDirectory } from '../../checkpoints';
import { agentsFile } from '../activity';

/** Defined in a container whose data directory is on no mount of its own. */
export function containerNote(data: DataDirectory): string | undefined {
  if (!isInContainer(data.env) || isMounted(data.path)) return undefined;
  return (
    `This is a container, and rebuilding it erases Turnback's history in ${data.path}. To keep it, add this to ` +
    `"mounts" in devcontainer.json: "source=turnback,target=${data.path},type=volume".`
  );
}

/** The note, the first time only. */
export function takeContainerNote(data: DataDirectory): string | undefined {
  const said = agentsFile(data, 'container-note-shown');
  const note = fs.existsSync(said) ? undefined : containerNote(data);
  if (note === undefined) return undefined;
  data.ensure();
  replaceFile(said, '');
  return note;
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
