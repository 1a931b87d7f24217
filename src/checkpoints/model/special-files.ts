// Files that another program owns, and that are corrupted by putting back an earlier version.
import { nameOf, parentOf } from '../../system/paths';

/** Git, Mercurial, Jujutsu, Subversion, Sapling, Pijul, Bazaar, Darcs, Fossil, Plastic, TFVC and Android's repo. */
const VERSION_CONTROL = /^(\.(git|hg|jj|svn|sl|pijul|bzr|fslckout|plastic|tf|repo)|_darcs|_FOSSIL_|\$tf)$/i;
const FOSSIL_FILE = /.\.fossil(-wal|-shm|-journal)?$/i;
/** An ordinary directory may be named CVS, so only that program's own files count. */
const CVS_FILE = /^(Root|Repository|Tag|Entries(\.\w+)?)$/;

const DATABASE = /\.(db3?|s3db|sqlite3?|sqlitedb|duckdb|ddb|gpkg|mbtiles)$/i;
/** SQLite's, and DuckDB's log. */
const SIDE_FILE_ENDINGS = ['-wal', '-shm', '-journal', '.wal'];

export function isVersionControlName(name: string, directory: string): boolean {
  return (
    VERSION_CONTROL.test(name) ||
    FOSSIL_FILE.test(name) ||
    (directory.endsWith('CVS') && nameOf(directory) === 'CVS' && CVS_FILE.test(name))
  );
}

export function isInVersionControlData(path: string): boolean {
  return path !== '' && (isVersionControlName(nameOf(path), parentOf(path)) || isInVersionControlData(parentOf(path)));
}

export function hasDatabaseName(path: string): boolean {
  return DATABASE.test(path);
}

/** The path without its side file's ending. It names a database only if `hasDatabaseName`, or its content, says so. */
export function withoutSideEnding(path: string): string | undefined {
  const ending = SIDE_FILE_ENDINGS.find((candidate) => path.endsWith(candidate));
  return ending && nameOf(path) !== ending ? path.slice(0, -ending.length) : undefined;
}

/** The database that this is a side file of, going by names alone. */
export function databaseOf(path: string): string | undefined {
  const database = withoutSideEnding(path);
  return database !== undefined && hasDatabaseName(database) ? database : undefined;
}

export function sideFilesOf(database: string): string[] {
  return SIDE_FILE_ENDINGS.map((ending) => database + ending);
}
