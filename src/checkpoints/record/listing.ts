// Which paths a checkpoint should hold, kept by directory so that the next walk can skip those that did not change.
import { childOf, nameOf, parentOf } from '../paths';
import type { Problem } from './checkpoint';
import type { Standing } from './rules';

/** Why a file is recorded. `followed` ones would be left out, had the caller not asked for them. */
export const KINDS = ['tracked', 'plain', 'included', 'followed'] as const;
export type Kind = (typeof KINDS)[number];

export type Omission = Problem | 'ignored';

export interface DirectoryRecord {
  /** Empty when the directory must be read again next time. */
  stamp: string;
  /** Stands for all else that the verdicts depend on. */
  key: string;
  markers: string[];
  /** Names joined by slashes, which load many times faster than arrays. */
  files: Partial<Record<Kind, string>>;
  folders: [name: string, standing: Standing][];
  /** The empty name stands for the directory itself. */
  leftOut: [name: string, why: Omission][];
}

export class Listing {
  private readonly expanded = new Map<string, Map<string, Kind>>();

  constructor(readonly directories: ReadonlyMap<string, DirectoryRecord>) {}

  kindOf(path: string): Kind | undefined {
    return this.filesIn(parentOf(path)).get(nameOf(path));
  }

  /** Each path that joined, left or changed its kind. */
  differencesFrom(earlier: Listing): string[] {
    const paths = [];
    for (const folder of new Set([...this.directories.keys(), ...earlier.directories.keys()])) {
      const [now, old] = [this.directories.get(folder)?.files, earlier.directories.get(folder)?.files];
      if (KINDS.every((kind) => now?.[kind] === old?.[kind])) continue;
      const [files, oldFiles] = [this.filesIn(folder), earlier.filesIn(folder)];
      for (const [name, kind] of files) if (oldFiles.get(name) !== kind) paths.push(childOf(folder, name));
      for (const name of oldFiles.keys()) if (!files.has(name)) paths.push(childOf(folder, name));
    }
    return paths;
  }

  ofKind(kind: Kind): string[] {
    return [...this.directories].flatMap(
      ([folder, { files }]) => files[kind]?.split('/').map((name) => childOf(folder, name)) ?? [],
    );
  }

  leftOut(): Map<string, Omission> {
    const leftOut = new Map<string, Omission>();
    for (const [folder, record] of this.directories) {
      for (const [name, why] of record.leftOut) leftOut.set(name === '' ? folder : childOf(folder, name), why);
    }
    return leftOut;
  }

  private filesIn(folder: string): Map<string, Kind> {
    let files = this.expanded.get(folder);
    if (files) return files;
    this.expanded.set(folder, (files = new Map<string, Kind>()));
    const record = this.directories.get(folder);
    for (const kind of KINDS) for (const name of record?.files[kind]?.split('/') ?? []) files.set(name, kind);
    return files;
  }
}
