// The baseline as a git tree. It holds only the files that differ from it: every other file is accepted as it is.
import { digest } from '../../../system/files';
import { paced } from '../../../system/pacer';
import { EMPTY_TREE } from '../../git/object-format';
import { FILE, TREE, type TreeEdit, type TreeItem } from '../../git/trees';
import type { Owner } from '../../lines/pending/pending';
import { bounded, type Memory } from '../../lines/pending/pieces';
import { Checkpoint } from '../../session/checkpoint';
import type { Session } from '../../session/session';
import type { PendingFile } from './open-file';

/** What is remembered of a file, whether or not it is unreviewed now. */
export interface FileMemory extends Memory {
  path: string;
  /** The ids of its latest versions that held unreviewed lines. */
  versions: string[];
  /** As it was when something other than an agent deleted it. */
  shelved?: PendingFile;
}

/** Where the journal had got to. */
export interface Progress {
  /** The keys of the turns that run. */
  running: number[];
  /** A turn whose end has no checkpoint, so the next one may hold its work. */
  unclosed?: Owner;
  /** Files that the person has saved, with no record of what they typed. */
  unread: string[];
}

const MOST_VERSIONS = 50;
/** `content` keeps the pending files' versions from garbage collection. */
const NAMES = { state: 'state.json', seen: 'seen', memories: 'memories', content: 'content' };

export class StoredBaseline {
  readonly pending = new Map<string, PendingFile>();
  progress: Progress = { running: [], unread: [] };
  /** Pending files that `seen` leaves out, so that they are looked at by name. */
  leftOut = new Set<string>();
  /** The folder as it was last looked at. */
  seen?: Checkpoint;
  private readonly memories = new Map<string, FileMemory | undefined>();
  private readonly changed = new Set<string>();
  private readonly withheld = new Set<string>();
  private trees = { memories: EMPTY_TREE, content: EMPTY_TREE };

  constructor(readonly session: Session) {}

  static async load(session: Session, id: string): Promise<StoredBaseline> {
    const stored = new StoredBaseline(session);
    const root = await session.trees.items(id);
    const [state, seen] = [root.get(NAMES.state), root.get(NAMES.seen)];
    const { files, progress, leftOut } = await stored.parse<{
      files: PendingFile[];
      progress: Progress;
      leftOut: string[];
    }>(state?.oid ?? id);
    for (const file of files) stored.pending.set(file.path, file);
    stored.progress = progress;
    stored.leftOut = new Set(leftOut);
    stored.seen = seen && (await Checkpoint.load(session, seen.oid));
    const treeAt = (name: string): string => root.get(name)?.oid ?? EMPTY_TREE;
    stored.trees = { memories: treeAt(NAMES.memories), content: treeAt(NAMES.content) };
    return stored;
  }

  set(path: string, file: PendingFile | undefined): void {
    if (file) this.pending.set(path, file);
    else this.pending.delete(path);
    this.changed.add(path);
  }

  async memoryOf(path: string): Promise<FileMemory | undefined> {
    if (this.memories.has(path) || this.trees.memories === EMPTY_TREE) return this.memories.get(path);
    const item = await this.session.trees.file(this.trees.memories, slotOf(path));
    const memory = item && (await this.parse<FileMemory>(item.oid));
    this.memories.set(path, memory);
    return memory;
  }

  remember(path: string, memory: FileMemory | undefined): void {
    const isEmpty = !memory || (memory.gone.length + memory.kept.length === 0 && !memory.shelved);
    const trimmed = isEmpty
      ? undefined
      : {
          ...memory,
          path,
          gone: bounded(memory.gone),
          kept: bounded(memory.kept),
          versions: memory.versions.slice(-MOST_VERSIONS),
        };
    this.memories.set(path, trimmed);
    this.changed.add(path);
  }

  async allMemories(): Promise<FileMemory[]> {
    await paced(await this.session.trees.differences(EMPTY_TREE, this.trees.memories), async ({ after }) => {
      const memory = after && (await this.parse<FileMemory>(after.oid));
      if (memory && !this.memories.has(memory.path)) this.memories.set(memory.path, memory);
    });
    return [...this.memories.values()].filter((memory) => memory !== undefined);
  }

  /** Lets garbage collection have the file's present version. It is still known by its id. */
  withhold(path: string): void {
    this.withheld.add(path);
    this.changed.add(path);
  }

  /** Returns the tree's id. */
  async write(): Promise<string> {
    const { trees, objects } = this.session;
    const blob = (value: unknown): TreeItem => ({
      mode: FILE,
      oid: objects.write('blob', Buffer.from(JSON.stringify(value))),
    });
    const [memories, content]: [TreeEdit[], TreeEdit[]] = [[], []];
    await paced(this.changed, async (path) => {
      const [slot, file, memory] = [slotOf(path), this.pending.get(path), await this.memoryOf(path)];
      memories.push([slot, memory && blob(memory)]);
      const versions = [
        file?.before,
        this.withheld.has(path) ? undefined : file?.after,
        memory?.shelved?.before,
        memory?.shelved?.after,
      ];
      versions.forEach((entry, i) => content.push([`${slot}.${i}`, entry && { mode: FILE, oid: entry.oid }]));
    });
    this.changed.clear();
    this.trees = {
      memories: await trees.edit(this.trees.memories, memories),
      content: await trees.edit(this.trees.content, content),
    };
    const root = new Map([
      [NAMES.state, blob({ files: [...this.pending.values()], progress: this.progress, leftOut: [...this.leftOut] })],
    ]);
    const parts = {
      [NAMES.memories]: this.trees.memories,
      [NAMES.content]: this.trees.content,
      [NAMES.seen]: this.seen?.id ?? EMPTY_TREE,
    };
    for (const [name, oid] of Object.entries(parts)) if (oid !== EMPTY_TREE) root.set(name, { mode: TREE, oid });
    return trees.write(root);
  }

  private async parse<T>(oid: string): Promise<T> {
    return JSON.parse((await this.session.objects.read(oid)).toString()) as T;
  }
}

/** By digest, since a deleted file and a directory of its name can both be unreviewed. */
function slotOf(path: string): string {
  const name = digest(path);
  return `${name.slice(0, 2)}/${name.slice(2)}`;
}
