// Every file as the person last accepted it, and the three things that move it: an edit, a keep, and taking that back.
import { paced } from '../../../system/pacer';
import { sameEntry, type Entry } from '../../git/entry';
import type { Author } from '../../lines/pending/follow';
import type { Owner } from '../../lines/pending/pending';
import type { FileChange } from '../../model/changes';
import type { Session } from '../../session/session';
import type { Change } from '../comparison';
import { pairRenames } from '../git-diff';
import { OpenFile, type PendingFile } from './open-file';
import type { FileMemory, StoredBaseline } from './stored-baseline';

export class Baseline {
  readonly session: Session;
  /** The present path of each renamed file, by its accepted one. */
  private readonly renamed = new Map<string, string>();

  constructor(readonly stored: StoredBaseline) {
    this.session = stored.session;
    for (const { path, from } of stored.pending.values()) if (from !== undefined) this.renamed.set(from, path);
  }

  get pending(): ReadonlyMap<string, PendingFile> {
    return this.stored.pending;
  }

  /** By its present name or its accepted one. */
  isPending(path: string): boolean {
    return this.pending.has(path) || this.renamed.has(path);
  }

  /** The paths that an agent changed, and those where another's edit could meet or bring back an agent's lines. */
  async relevantAmong(changes: Change[], authorOf: (path: string) => Author): Promise<Set<string>> {
    const relevant = new Set<string>();
    await paced(changes, async ({ path }) => {
      const isSure = typeof authorOf(path) === 'object' || this.isPending(path);
      const memory = isSure ? undefined : await this.stored.memoryOf(path);
      if (isSure || (memory && (memory.gone.length > 0 || memory.shelved))) relevant.add(path);
    });
    return relevant;
  }

  async follow(changes: Change[], authorOf: (path: string) => Author): Promise<void> {
    const counts = await this.relevantAmong(changes, authorOf);
    const mayMove = changes.some(({ path, after }) => !after && counts.has(path));
    const paired = mayMove
      ? await pairRenames(
          this.session,
          changes.filter(({ path, after }) => after ?? counts.has(path)),
        )
      : changes;
    const followOne = async (change: Change): Promise<void> => {
      const { path, from } = change;
      if (!counts.has(path) && from === undefined) return;
      if (from === undefined || !this.pending.has(path)) return this.followFile(change, authorOf(path));
      // The new name has unreviewed work of its own: its file was deleted earlier.
      await this.followFile({ path: from, before: change.before }, authorOf(from));
      await this.followFile({ path, after: change.after }, authorOf(path));
    };
    const compared = paired.flatMap(({ path, after }) => {
      const file = this.pending.get(path);
      return file ? [file.before, file.after, after].flatMap((entry) => entry?.oid ?? []) : [];
    });
    await this.session.objects.withFetched(compared, () => paced(paired, followOne));
  }

  /** `hunks` count from 1 in the change. */
  async accept(change: Change, hunks?: number[]): Promise<void> {
    const path = this.locate(change);
    const file = this.pending.get(path);
    if (file) await this.edit(file, [change.before, change.after], (open) => open.accept(change, hunks));
    if (change.from !== undefined && !hunks && this.pending.has(change.from) && !this.pending.get(change.from)?.after)
      await this.accept({ path: change.from, before: change.before });
  }

  async disown(save: Change): Promise<void> {
    const file = this.pending.get(save.path);
    if (file) await this.edit(file, [save.before, save.after], (open) => open.disown(save));
  }

  /** See `reopenHunks`. */
  async reopen(change: Change, owner: Owner, onlyKept: boolean, hunks?: number[]): Promise<void> {
    const path = this.locate(change);
    const present = await this.stored.seen?.entry(path);
    const file = this.pending.get(path) ?? { path, before: present, after: present, owners: [owner] };
    if (!file.before && !file.after && change.after) return;
    const isTaken =
      change.from !== undefined && ((await this.stored.seen?.entry(change.from)) ?? this.pending.get(change.from));
    const shown = isTaken ? { ...change, from: undefined } : change;
    await this.edit(file, [change.before, change.after], (open) => open.reopen(shown, owner, onlyKept, hunks));
  }

  /** The change's hunks that are still unreviewed. Undefined if nothing of it is, not even its name or mode. */
  async waitingIn(change: Change): Promise<FileChange['waiting']> {
    const file = this.pending.get(this.locate(change));
    if (!file) return undefined;
    if (file.from === change.from && sameEntry(file.before, change.before) && sameEntry(file.after, change.after))
      return 'all';
    const open = await this.open(file, [change.before, change.after]);
    const { hunks, isOtherwiseWaiting } = open.waitingIn(change);
    if (hunks.length === 0) return isOtherwiseWaiting ? [] : undefined;
    return open.isLinewise ? hunks : 'all';
  }

  /** For reading only. */
  open(file: PendingFile, others: (Entry | undefined)[] = []): Promise<OpenFile> {
    return OpenFile.open(this.session, file, { gone: [], kept: [] }, others);
  }

  /** Where a change's file is now. A deletion and an addition that the change shows as one rename become one. */
  locate({ path, from }: Change): string {
    const [added, deleted] = [this.pending.get(path), from === undefined ? undefined : this.pending.get(from)];
    if (added && !added.before && deleted && !deleted.after) {
      this.put(deleted.path, undefined);
      const owners = [added.owners.find(({ mixed }) => mixed) ?? added.owners[0] ?? []].flat();
      this.put(path, { ...added, from, before: deleted.before, owners, runs: undefined });
    }
    return added ? path : (this.renamed.get(path) ?? path);
  }

  private async followFile({ path, from = path, before, after }: Change, author: Author): Promise<void> {
    if (after && this.renamed.get(path) !== from) this.splitRename(path);
    const known = this.pending.get(from);
    if (from === path && known && sameEntry(known.after, after)) return;
    if (!known && typeof author === 'object') {
      if (from !== path) await this.moveMemory(from, path);
      return this.put(path, { path, from: from === path ? undefined : from, before, after, owners: [author] });
    }
    if (from !== path) await this.moveMemory(from, path);
    const memory = await this.memoryFor(path);
    const shelved = !known && !before ? memory.shelved : undefined;
    const file = known ?? shelved ?? { path: from, before, after: before, owners: [] };
    // Nobody types a whole file away, or a whole earlier version back.
    const isReplay = author === 'person' && (!after || shelved !== undefined || memory.versions.includes(after.oid));
    const isLeaving = !after && typeof author !== 'object' && known?.before !== undefined && known.from === undefined;
    const versions = known?.after ? [...memory.versions, known.after.oid] : memory.versions;
    this.stored.remember(path, Object.assign(memory, { versions, shelved: isLeaving ? known : undefined }));
    if (from !== path) this.put(from, undefined);
    await this.edit(file, [after], (open) => open.follow(path, after, isReplay ? 'replay' : author), path, memory);
  }

  /** A file has appeared under the old name of a renamed one, so that one is new after all. */
  private splitRename(from: string): void {
    const file = this.pending.get(this.renamed.get(from) ?? '');
    if (!file) return;
    const owners = [file.owners.find(({ mixed }) => mixed) ?? file.owners[0] ?? []].flat();
    this.put(file.path, { path: file.path, after: file.after, owners });
    this.put(from, { path: from, before: file.before, owners });
  }

  private async edit(
    file: PendingFile,
    others: (Entry | undefined)[],
    change: (open: OpenFile) => void,
    path = file.path,
    known?: FileMemory,
  ): Promise<void> {
    const memory = known ?? (await this.memoryFor(path));
    const open = await OpenFile.open(this.session, file, memory, others);
    change(open);
    const closed = open.close();
    this.stored.remember(path, memory);
    if (closed?.from === undefined || closed.after) return this.put(path, closed);
    this.put(path, undefined);
    this.put(closed.from, { ...closed, path: closed.from, from: undefined });
    await this.moveMemory(path, closed.from);
  }

  private put(path: string, file: PendingFile | undefined): void {
    this.renamed.delete(this.pending.get(path)?.from ?? '');
    if (file?.from !== undefined) this.renamed.set(file.from, path);
    this.stored.set(path, file);
  }

  private async memoryFor(path: string): Promise<FileMemory> {
    return (await this.stored.memoryOf(path)) ?? { path, gone: [], kept: [], versions: [] };
  }

  private async moveMemory(from: string, to: string): Promise<void> {
    const [moving, there] = [await this.stored.memoryOf(from), await this.memoryFor(to)];
    if (!moving) return;
    // Gone lines can come back under either name.
    this.stored.remember(from, { ...moving, kept: [] });
    this.stored.remember(to, { ...moving, gone: [...there.gone, ...moving.gone], shelved: undefined });
  }
}
