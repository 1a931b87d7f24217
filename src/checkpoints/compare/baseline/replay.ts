// Moves the baseline along the journal, and from its end to the disk. Whoever is at work owns what changes.
import { paced } from '../../../system/pacer';
import { sameEntry, type Entry } from '../../git/entry';
import { DamagedObject } from '../../git/object-format';
import type { History } from '../../journal/history';
import type { JournalLine } from '../../journal/records';
import type { Author } from '../../lines/pending/follow';
import type { Owner } from '../../lines/pending/pending';
import type { CheckpointId, Operation, SavedChange, Turn } from '../../model/history';
import { changedWellAfter } from '../../record/late';
import { Checkpoint } from '../../session/checkpoint';
import { isAbandoned } from '../../store/activity';
import type { Change } from '../comparison';
import type { Baseline } from './baseline';
import { afterMoves, commitsByPerson, committedChanges, hasMoved, ownEventsIn, type Stretch } from './checkouts';
import type { StoredBaseline } from './stored-baseline';

/** Trees that were read stay in memory for this many lines. */
const CACHED_LINES = 200;

export class Replay {
  private readonly stored: StoredBaseline;
  private readonly writes = new Map<Turn, Set<string>>();
  /** The checkpoint that the latest save started from. The step that leads to it has been followed with the save. */
  private beforeSave?: CheckpointId;

  constructor(
    private readonly baseline: Baseline,
    private readonly history: History,
  ) {
    this.stored = baseline.stored;
  }

  async follow(lines: JournalLine[]): Promise<void> {
    const { trees, objects } = this.baseline.session;
    const byId = new Map(lines.length > 0 ? this.history.turns.map((turn) => [turn.id, turn]) : []);
    const byKey = new Map([...byId.values()].map((turn) => [turn.key, turn]));
    const running = new Set(this.stored.progress.running.flatMap((key) => byKey.get(key) ?? []));
    await paced(lines.entries(), async ([i, line]) => {
      const turn = 'turn' in line && line.turn !== undefined ? byId.get(line.turn) : undefined;
      if (turn && line.type === 'resume') running.add(turn);
      try {
        await this.followLine(line, turn, [...running]);
      } catch (error) {
        if (!(error instanceof DamagedObject)) throw error;
        // What the lost checkpoint held shows up in the next one, and may be this turn's work.
        if (turn && line.type !== 'start') this.stored.progress.unclosed = { turn: turn.key, mixed: 'touched' };
      }
      if (turn && line.type === 'start') running.add(turn);
      if (turn && line.type === 'end') running.delete(turn);
      this.stored.progress.running = [...running].map(({ key }) => key);
      if (i % CACHED_LINES === CACHED_LINES - 1) trees.forget();
      await objects.flushIfFull();
    });
  }

  async reachDisk(now: Checkpoint): Promise<void> {
    const { running } = this.history;
    const { folder } = this.baseline.session.store;
    const lastEventAt = Math.max(...running.map((turn) => turn.lastEventAt));
    const isLeft = running.length > 0 && running.every(isAbandoned);
    await this.reach(now, Date.now(), running, (changes) =>
      isLeft ? changedWellAfter(folder, changes, lastEventAt) : [],
    );
  }

  private async followLine(line: JournalLine, turn: Turn | undefined, running: Turn[]): Promise<void> {
    // The line's own turn comes last, and so owns what no other announced.
    const turns = turn && running.includes(turn) ? [...running.filter((other) => other !== turn), turn] : running;
    const whole = async (id: CheckpointId, doubtful: string[] = []): Promise<void> =>
      this.reach(await this.load(id), line.at, turns, () => doubtful);
    if (line.type === 'start') return whole(line.before);
    if (line.type === 'checkpoint') return whole(line.checkpoint);
    if (line.type === 'reach' && line.whole) return whole(line.checkpoint);
    if (line.type === 'operation') return this.followOperation(line.operation, line.at, turns);
    if (!turn || !this.stored.seen) return;
    if (line.type === 'end') {
      if (line.ending.after) return whole(line.ending.after, line.ending.doubtful);
      this.stored.progress.unclosed = { turn: turn.key, mixed: 'touched' };
    } else if (line.type === 'write' && line.before) {
      const saved = await this.load(line.before);
      for (const path of line.saved ?? []) await this.reveal(path, await saved.entry(path));
    } else if (line.type === 'save') {
      await this.followSave(line.path, line.change, { turn: turn.key });
    } else if (line.type === 'step' && line.step.by !== 'person') {
      if (line.whole) return whole(line.step.after);
      if (line.step.after === this.beforeSave) return;
      const { changed } = await (await this.load(line.step.before)).compare(await this.load(line.step.after));
      await this.setFiles(changed, { turn: turn.key });
    }
  }

  private async followOperation(
    { before, after, subject, kind }: Omit<Operation, 'at'>,
    at: number,
    turns: Turn[],
  ): Promise<void> {
    const start = await this.load(before);
    await this.reach(start, at, turns);
    // Another folder's agent wrote these lines, and nobody has reviewed them here.
    const isIncoming = subject.kind === 'apply' && subject.from !== undefined && kind === 'apply';
    await this.setFiles((await start.compare(await this.load(after))).changed, isIncoming ? { turn: 0 } : 'replay');
  }

  private async followSave(path: string, save: SavedChange | undefined, agent: Owner): Promise<void> {
    if (!save) return void this.stored.progress.unread.push(path);
    const [before, after] = [
      await (await this.load(save.before)).entry(path),
      await (await this.load(save.after)).entry(path),
    ];
    const seen = await this.stored.seen?.entry(path);
    this.beforeSave = save.before;
    if (seen?.oid === after?.oid || (!save.isStep && seen?.oid !== before?.oid))
      return this.baseline.disown({ path, before, after });
    await this.setFiles([{ path, after: before }], agent);
    await this.setFiles([{ path, after }], 'person');
  }

  /** A left-out file that a tool is about to write. */
  private async reveal(path: string, entry: Entry | undefined): Promise<void> {
    if (this.baseline.pending.has(path)) return this.setFiles([{ path, after: entry }], 'person');
    this.stored.seen = await this.stored.seen?.amend(new Map([[path, entry]]));
  }

  /** These files alone have been looked at. Each `before` is used only where the file was not known. */
  private async setFiles(files: Change[], author: Author): Promise<void> {
    const { seen } = this.stored;
    if (!seen) return;
    const changes: Change[] = [];
    for (const { path, before, after } of files) {
      const known = this.baseline.pending.get(path);
      const last = known ? known.after : (await seen.knows(path)) ? await seen.entry(path) : before;
      if (!sameEntry(last, after)) changes.push({ path, before: last, after });
    }
    await this.baseline.follow(changes, () => author);
    this.stored.seen = await seen.amend(new Map(changes.map(({ path, after }) => [path, after])));
  }

  /** The whole folder has been looked at. `doubtful` picks the files that the person may have changed too. */
  private async reach(
    now: Checkpoint,
    at: number,
    turns: Turn[],
    doubtful?: (changes: Change[]) => string[],
  ): Promise<void> {
    const { stored, baseline } = this;
    const before = stored.seen;
    if (before) {
      const changes = await this.changesUpTo(before, now);
      const doubted = new Set([...(doubtful?.(changes) ?? []), ...stored.progress.unread]);
      const authorOf = (path: string): Author => {
        const turn =
          turns.length > 1 ? (turns.findLast((each) => this.writesOf(each).has(path)) ?? turns.at(-1)) : turns[0];
        if (!turn) return stored.progress.unclosed ?? 'person';
        return doubted.has(path) ? { turn: turn.key, mixed: 'touched' } : { turn: turn.key };
      };
      const stretch = { before, after: now, at, turns };
      if (hasMoved(stretch)) await this.followMove(stretch, changes, authorOf);
      else await baseline.follow(changes, authorOf);
    }
    stored.seen = now;
    stored.progress = { running: stored.progress.running, unread: [] };
  }

  private async changesUpTo(before: Checkpoint, now: Checkpoint): Promise<Change[]> {
    const { leftOut } = this.stored;
    const { changed, lost } = await before.compare(now).catch((error: unknown) => {
      if (!(error instanceof DamagedObject)) throw error;
      // If it is the earlier side that is damaged, the replay must still get past it.
      return now
        .compare(Checkpoint.empty(this.baseline.session))
        .then(() => ({ changed: [], lost: [...this.baseline.pending.keys()] }));
    });
    const changes = new Map(changed.map((change) => [change.path, change]));
    for (const path of [...lost, ...before.info.absent]) if (this.baseline.pending.has(path)) leftOut.add(path);
    for (const path of leftOut) {
      const file = this.baseline.pending.get(path);
      if (file && !(await now.knows(path))) continue;
      leftOut.delete(path);
      const after = await now.entry(path);
      if (file && !sameEntry(file.after, after)) changes.set(path, { path, before: file.after, after });
    }
    return [...changes.values()];
  }

  /** A commit is accepted before the edits, which may take its lines away again, and after, since they may bring them. */
  private async followMove(stretch: Stretch, changes: Change[], authorOf: (path: string) => Author): Promise<void> {
    const { baseline } = this;
    const { session } = baseline;
    const relevant = await baseline.relevantAmong(changes, authorOf);
    if (relevant.size === 0 && baseline.pending.size === 0) return;
    const own = await ownEventsIn(session, stretch);
    const commits: { changes: Change[]; isGuess?: boolean }[] = [];
    for (const made of commitsByPerson(session, stretch, own))
      commits.push({
        ...made,
        changes: await committedChanges(session, made, (path) => relevant.has(path) || baseline.isPending(path)),
      });
    const accept = (some: typeof commits): Promise<void> =>
      paced(
        some.flatMap((commit) => commit.changes),
        (change) => baseline.accept(change),
      );

    await accept(commits);
    const moved = await afterMoves(
      session,
      stretch,
      changes.filter(({ path }) => relevant.has(path)),
      own,
    );
    // The other files only matter as the new names of renamed ones.
    const part = (partOf: (change: Change, middle: Entry | undefined) => Change): Change[] =>
      changes
        .map((change) => (moved.has(change.path) ? partOf(change, moved.get(change.path)) : change))
        .filter(({ before, after }) => !sameEntry(before, after));
    await baseline.follow(
      part((change, after) => ({ ...change, after })),
      () => 'replay',
    );
    await baseline.follow(
      part((change, before) => ({ ...change, before })),
      authorOf,
    );
    await accept(commits.filter(({ isGuess }) => !isGuess));
  }

  private writesOf(turn: Turn): Set<string> {
    const paths = this.writes.get(turn) ?? new Set(turn.writes.map(({ path }) => path));
    this.writes.set(turn, paths);
    return paths;
  }

  private load(id: CheckpointId): Promise<Checkpoint> {
    return Checkpoint.load(this.baseline.session, id);
  }
}
