import { paced } from '../../system/pacer';
import { ancestorsOf, childOf, fromByteKey, nameOf, parentOf, toByteKey, writeByteKey } from '../../system/paths';
import { ResidentCache } from '../../system/resident-cache';
import { EMPTY_TREE } from './object-format';
import type { Objects } from './objects';

export const FILE = 0o100644;
export const EXECUTABLE = 0o100755;
export const LINK = 0o120000;
export const TREE = 0o40000;

export interface TreeItem {
  mode: number;
  oid: string;
}

export interface TreeDifference {
  path: string;
  before?: TreeItem;
  after?: TreeItem;
}

/** A path and its new item, or undefined to delete the file there. */
export type TreeEdit = readonly [path: string, item: TreeItem | undefined];

type Items = ReadonlyMap<string, TreeItem>;

/** `key` is the name as a byte key. */
interface Row {
  key: string;
  item: TreeItem;
}

interface DirectoryEdits {
  files: [name: string, item: TreeItem | undefined][];
  directories: Map<string, DirectoryEdits>;
}

/** By object id, and sized by rows. */
const recentTrees = new ResidentCache<Items>(200_000);

/** Reads, edits and compares git trees, touching only the directories that a call needs. */
export class Trees {
  private readonly parsed = new Map<string, Promise<Items>>();

  /** With `remembers`, a resident process may answer from the trees that it read or wrote in earlier sessions. */
  constructor(
    private readonly objects: Objects,
    private remembers = false,
  ) {}

  items(tree: string): Promise<Items> {
    if (tree === EMPTY_TREE) return Promise.resolve(new Map());
    const items = this.parsed.get(tree) ?? this.load(tree);
    this.parsed.set(tree, items);
    return items;
  }

  /** The trees that have been read or edited since `forget`. */
  known(): string[] {
    return [...this.parsed.keys()];
  }

  /** Clears the cache, so that each tree is read from the store again. */
  forget(): void {
    this.parsed.clear();
    this.remembers = false;
  }

  /** The file at `path`, or at one of its ancestors if that is a file and not a directory. */
  async nearestFile(tree: string, path: string): Promise<{ path: string; item: TreeItem } | undefined> {
    for (const step of [...ancestorsOf(path), path]) {
      const item = (await this.items(tree)).get(nameOf(step));
      if (!item) return undefined;
      if (item.mode !== TREE) return { path: step, item };
      tree = item.oid;
    }
    return undefined;
  }

  async file(tree: string, path: string): Promise<TreeItem | undefined> {
    const nearest = await this.nearestFile(tree, path);
    return nearest?.path === path ? nearest.item : undefined;
  }

  async differences(before: string, after: string): Promise<TreeDifference[]> {
    const found: TreeDifference[] = [];
    const compare = async (directory: string, one: string, other: string): Promise<void> => {
      if (one === other) return;
      const [old, now] = await Promise.all([this.items(one), this.items(other)]);
      const deeper = [];
      for (const name of new Set([...old.keys(), ...now.keys()])) {
        const [a, b] = [old.get(name), now.get(name)];
        if (a?.oid === b?.oid && a?.mode === b?.mode) continue;
        const path = childOf(directory, name);
        if (fileOf(a) ?? fileOf(b)) found.push({ path, before: fileOf(a), after: fileOf(b) });
        if (treeOf(a) !== treeOf(b)) deeper.push(compare(path, treeOf(a), treeOf(b)));
      }
      await Promise.all(deeper);
    };
    await compare('', before, after);
    return found;
  }

  async edit(tree: string, edits: Iterable<TreeEdit>): Promise<string> {
    const root: DirectoryEdits = { files: [], directories: new Map() };
    const byDirectory = new Map([['', root]]);
    const editsIn = (directory: string): DirectoryEdits => {
      let found = byDirectory.get(directory);
      if (found) return found;
      byDirectory.set(directory, (found = { files: [], directories: new Map() }));
      editsIn(parentOf(directory)).directories.set(nameOf(directory), found);
      return found;
    };
    for (const [path, item] of edits) editsIn(parentOf(path)).files.push([nameOf(path), item]);
    return root.files.length + root.directories.size === 0 ? tree : this.rebuild(tree, root);
  }

  write(items: Items): string {
    const rows = Array.from(items, ([name, item]) => {
      const key = toByteKey(name);
      return { key, order: item.mode === TREE ? `${key}/` : key, item };
    });
    return this.writeRows(rows.sort((a, b) => (a.order < b.order ? -1 : 1)));
  }

  /** Writes a new tree in one pass. The files must be in the order of git's index. */
  async writeSorted<File extends { path: string }>(files: File[], itemOf: (file: File) => TreeItem): Promise<string> {
    const open: { prefix: string; rows: Row[] }[] = [];
    let current = { prefix: '', rows: [] as Row[] };
    const close = (): void => {
      const { prefix, rows } = current;
      current = open.pop() ?? current;
      current.rows.push({
        key: prefix.slice(current.prefix.length, -1),
        item: { mode: TREE, oid: this.writeRows(rows) },
      });
    };
    await paced(files, (file) => {
      const key = toByteKey(file.path);
      while (!key.startsWith(current.prefix)) close();
      for (let slash; (slash = key.indexOf('/', current.prefix.length)) !== -1;) {
        open.push(current);
        current = { prefix: key.slice(0, slash + 1), rows: [] };
      }
      current.rows.push({ key: key.slice(current.prefix.length), item: itemOf(file) });
    });
    while (open.length > 0) close();
    return this.writeRows(current.rows);
  }

  private async load(tree: string): Promise<Items> {
    return (this.remembers && recentTrees.get(tree)) || this.remember(tree, parseTree(await this.objects.read(tree)));
  }

  private remember(tree: string, items: Items): Items {
    if (this.remembers) recentTrees.set(tree, items, items.size + 5);
    return items;
  }

  private writeRows(rows: Row[]): string {
    const bytes = Buffer.allocUnsafe(rows.reduce((size, row) => size + row.key.length + 28, 0));
    let at = 0;
    for (const { key, item } of rows) {
      at = writeByteKey(bytes, at, item.mode === FILE ? '100644 ' : `${item.mode.toString(8)} `);
      at = writeByteKey(bytes, at, key);
      bytes[at++] = 0;
      at += bytes.write(item.oid, at, 'hex');
    }
    return rows.length === 0 ? EMPTY_TREE : this.objects.write('tree', bytes.subarray(0, at));
  }

  private async rebuild(tree: string, edits: DirectoryEdits): Promise<string> {
    const items = new Map(await this.items(tree));
    const rebuildChild = async ([name, inner]: [string, DirectoryEdits]): Promise<void> => {
      const oid = await this.rebuild(treeOf(items.get(name)), inner);
      if (oid !== EMPTY_TREE) items.set(name, { mode: TREE, oid });
      else if (items.get(name)?.mode === TREE) items.delete(name);
    };
    await Promise.all(Array.from(edits.directories, rebuildChild));
    for (const [name, item] of edits.files) {
      // An edit may carry more than a tree holds, such as permissions.
      if (item) items.set(name, { mode: item.mode, oid: item.oid });
      else if (fileOf(items.get(name))) items.delete(name);
    }
    const rebuilt = this.write(items);
    this.parsed.set(rebuilt, Promise.resolve(this.remember(rebuilt, items)));
    return rebuilt;
  }
}

function fileOf(item: TreeItem | undefined): TreeItem | undefined {
  return item?.mode === TREE ? undefined : item;
}

function treeOf(item: TreeItem | undefined): string {
  return item?.mode === TREE ? item.oid : EMPTY_TREE;
}

function parseTree(bytes: Buffer): Items {
  const items = new Map<string, TreeItem>();
  const [text, hex] = [bytes.toString('latin1'), bytes.toString('hex')];
  for (let at = 0; at < text.length;) {
    const space = text.indexOf(' ', at);
    const end = text.indexOf('\0', space);
    const item = { mode: parseInt(text.slice(at, space), 8), oid: hex.slice(2 * end + 2, 2 * end + 42) };
    items.set(fromByteKey(text.slice(space + 1, end)), item);
    at = end + 21;
  }
  return items;
}
