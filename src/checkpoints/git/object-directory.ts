import path from 'node:path';
import { namesIn } from '../files';

export function fanOutDirectories(objects: string): string[] {
  return namesIn(objects).filter((name) => /^[0-9a-f]{2}$/.test(name));
}

export function looseObjects(objects: string): string[] {
  const oids = fanOutDirectories(objects).flatMap((fan) => namesIn(path.join(objects, fan)).map((rest) => fan + rest));
  return oids.filter((oid) => /^[0-9a-f]{40}$/.test(oid));
}

/** Each pack's path without its extension. */
export function packsIn(objects: string): string[] {
  const packs = namesIn(path.join(objects, 'pack')).filter((name) => /^[^.].*\.pack$/.test(name));
  return packs.map((name) => path.join(objects, 'pack', path.basename(name, '.pack')));
}
