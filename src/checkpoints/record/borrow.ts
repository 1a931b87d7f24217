// Spares reading and compressing files whose very bytes the user's repository already holds.
import fs from 'node:fs';
import path from 'node:path';
import { replaceFile } from '../files';
import { isGitFailure } from '../git/git';
import type { IndexEntry } from '../git/index-file';
import { packsIn } from '../git/object-directory';
import { objectSizes } from '../git/objects';
import type { Repository } from '../git/repository';
import { alsoReading } from '../git/shadow';
import { gitModeOf, sizeIn, type Stamp } from '../git/stamp';
import { LINK } from '../git/trees';
import { joinNul, splitNul } from '../paths';
import type { Session } from '../store/session';

export interface StampedFile {
  path: string;
  stamp: Stamp;
}

/** With less to read than this, asking git would take longer. */
const WORTHWHILE = { files: 64, bytes: 8 << 20 };
const CONVERTING_ATTRIBUTES = ['filter', 'ident', 'working-tree-encoding'];

/** The ids of those files whose content is now in the store without having been read. */
export async function borrow(
  session: Session,
  repository: Repository,
  files: StampedFile[],
): Promise<Map<string, string>> {
  const bytes = files.reduce((sum, file) => sum + sizeIn(file.stamp), 0);
  if (!repository.usesSha1 || (files.length < WORTHWHILE.files && bytes < WORTHWHILE.bytes)) return new Map();
  try {
    const fresh = await freshEntries(repository, files);
    if (fresh.length === 0) return new Map();
    linkPacks(repository.objectsDirectory, session.objects.directory);
    const [converted, stored] = await Promise.all([
      convertedPaths(repository, fresh),
      withObjects(session, repository, fresh),
    ]);
    const usable =
      converted.size === 0 ? stored : stored.filter((entry) => !converted.has(repository.toRepositoryPath(entry.path)));
    return new Map(usable.map((entry) => [entry.path, entry.oid]));
  } catch (error) {
    if (isGitFailure(error)) return new Map();
    throw error;
  }
}

/** Lies beside a borrowed pack, and holds the path of the pack that it is a link to. */
export function lenderFileOf(pack: string): string {
  return `${pack}.keep`;
}

/** Index entries of files that have not been touched since git read them, to the nanosecond. */
async function freshEntries(repository: Repository, files: StampedFile[]): Promise<IndexEntry[]> {
  const { index, stamp: written } = await repository.index();
  if (!written) return [];
  // Git for Windows keeps a file's birth in place of its change time.
  const compared = process.platform === 'win32' ? [2, 3, 9] : [0, 1, 2, 3, 9];
  const fresh = [];
  for (const { path, stamp } of files) {
    const entry = index.plainEntry(repository.toRepositoryPath(path));
    if (!entry || gitModeOf(stamp) === LINK || !compared.every((i) => entry.stamp[i] === stamp[i])) continue;
    // A file from the same tick as the index may have been written again after git read it.
    if (stamp[0] < written[2] || (stamp[0] === written[2] && stamp[1] < written[3]))
      fresh.push({ path, stamp, oid: entry.oid });
  }
  return fresh;
}

/** Paths in the repository whose blobs a filter or an encoding may have made differ from the file. */
async function convertedPaths(repository: Repository, entries: IndexEntry[]): Promise<Set<string>> {
  const input = joinNul(entries.map((entry) => repository.toRepositoryPath(entry.path)));
  const fields = splitNul(await repository.git.output(['check-attr', '--all', '-z', '--stdin'], input));
  const converted = new Set<string>();
  for (let i = 0; i < fields.length; i += 3) {
    const [file = '', attribute = '', value] = fields.slice(i, i + 3);
    if (CONVERTING_ATTRIBUTES.includes(attribute) && value !== 'unset') converted.add(file);
  }
  return converted;
}

/** Brings the blobs into the store. One whose size is not the file's had its line ends converted, and is dropped. */
async function withObjects(session: Session, repository: Repository, entries: IndexEntry[]): Promise<IndexEntry[]> {
  const oids = (some: IndexEntry[]): string[] => some.map((entry) => entry.oid);
  const fitting = (some: IndexEntry[], sizes: (number | undefined)[]): IndexEntry[] =>
    some.filter((entry, i) => sizes[i] === sizeIn(entry.stamp));
  const sizes = await objectSizes(session.shadow, oids(entries));
  const elsewhere = entries.filter((_, i) => sizes[i] === undefined);
  const lending = alsoReading(session.shadow, repository.objectsDirectory);
  const copies = fitting(elsewhere, await objectSizes(lending, oids(elsewhere)));
  const unlinked = copies.filter(
    ({ oid }) => !link(repository.objectsDirectory, session.objects.directory, `${oid.slice(0, 2)}/${oid.slice(2)}`),
  );
  if (unlinked.length > 0) {
    // From another disk or an alternate. Git copies the compressed bytes as they are.
    const base = path.join(session.objects.directory, 'pack', 'pack');
    await lending.output(
      ['pack-objects', '--window=0', '--compression=1', '--progress', '--delta-base-offset', base],
      `${oids(unlinked).join('\n')}\n`,
    );
  }
  return [...fitting(entries, sizes), ...copies];
}

/** A hard link costs no space, and outlives both `git gc` and the repository itself. */
function linkPacks(from: string, to: string): void {
  for (const pack of packsIn(from)) {
    const name = `pack/${path.basename(pack)}`;
    if (!link(from, to, `${name}.pack`)) continue;
    if (link(from, to, `${name}.idx`)) replaceFile(lenderFileOf(path.join(to, name)), `${pack}.pack`);
    else fs.rmSync(path.join(to, `${name}.pack`));
  }
}

function link(from: string, to: string, name: string): boolean {
  const target = path.join(to, name);
  try {
    if (!fs.existsSync(path.dirname(target))) fs.mkdirSync(path.dirname(target), { recursive: true });
    fs.linkSync(path.join(from, name), target);
    return true;
  } catch {
    return false;
  }
}
