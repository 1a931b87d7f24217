import { cutTo } from '../../system/text';
import { checkSeal } from '../access/repair';
import type { Change } from '../compare/comparison';
import { pairRenames } from '../compare/git-diff';
import { partOf, rivalsOf, separateFromOtherChats } from '../compare/overlap';
import { Disk } from '../disk/disk';
import { sameEntry, type Entry } from '../git/entry';
import type { Step, ToolCall, Turn } from '../model/history';
import { Checkpoint } from '../session/checkpoint';
import type { Writer } from '../session/session';
import type { OpenCall } from '../store/activity';

/** Past this many, the last step takes in all that follows. */
export const MOST_STEPS = 5000;
const SUMMARY_LENGTH = 500;

/** Whose work a change is, and from when on it may have been made. */
export interface StepOwner {
  by: Step['by'];
  tool?: string;
  command?: string;
  since: number;
}

/** Adds to the steps of one running turn. Each starts from the state that the one before it reached. */
export class StepChain {
  /** `isLate`: the agent has gone on since the event, so the disk may hold its next calls too. */
  constructor(
    private readonly writer: Writer,
    private readonly id: number,
    private readonly isLate = false,
  ) {}

  get turn(): Turn {
    return this.writer.journal.recent.turn(this.id);
  }

  reached(): Promise<Checkpoint> {
    return Checkpoint.load(this.writer, this.turn.reached ?? this.turn.before);
  }

  /** Reads these files alone. Says whether that made a step. */
  async checkFiles(paths: string[], owner: StepOwner): Promise<boolean> {
    const reached = await this.reached();
    const disk = new Disk(this.writer.store.folder);
    const found = new Map<string, Entry | undefined>();
    for (const path of paths) {
      const { entry, unreadable } = await disk.file(path);
      if (unreadable || disk.kindOf(path) === 'directory') continue;
      if ((await reached.knows(path)) && sameEntry(await reached.entry(path), entry)) continue;
      checkSeal(this.writer);
      const stored = await disk.file(path, this.writer.objects);
      if (!stored.unreadable) found.set(path, stored.entry);
    }
    return found.size > 0 && this.advance(await reached.amend(found), owner);
  }

  /** Takes `now`, a checkpoint of the whole folder, as the work of a call or of nobody. */
  async checkFolder(now: Checkpoint, call?: ToolCall): Promise<void> {
    const { checkedAt, startedAt } = this.turn;
    const owner = { by: call?.kind ?? 'nobody', tool: call?.tool, command: call?.command } as const;
    await this.advance(now, { ...owner, since: checkedAt ?? startedAt }, true);
  }

  /** Says whether that made a step. */
  async advance(next: Checkpoint, owner: StepOwner, whole?: true): Promise<boolean> {
    const { writer, turn } = this;
    const reached = await this.reached();
    const { changed } = await reached.compare(next);
    const own = whole ? await this.withoutOtherChats(changed, next, owner.since) : changed;
    if (own.length === 0) {
      if (changed.length > 0 || differBeyondBits(reached, next))
        writer.journal.append({ type: 'reach', turn: turn.id, checkpoint: await next.keep(writer), whole });
      return false;
    }
    const last = turn.steps.at(-1);
    // Auto Save would otherwise make a step of every word.
    const isTypingOn = owner.by === 'person' && last?.by === 'person' && last.after === reached.id;
    const step =
      last && (isTypingOn || last.number >= MOST_STEPS)
        ? await this.extended(last, next, isTypingOn)
        : await this.describe((last?.number ?? 0) + 1, owner, reached, next, own);
    await next.keep(writer);
    writer.journal.append({ type: 'step', turn: turn.id, step, whole });
    return true;
  }

  private async extended(last: Step, next: Checkpoint, isTypingOn: boolean): Promise<Omit<Step, 'endedAt'>> {
    const before = await Checkpoint.load(this.writer, last.before);
    const owner = { by: isTypingOn ? 'person' : 'nobody', since: last.since } as const;
    const step = await this.describe(last.number, owner, before, next, (await before.compare(next)).changed);
    return isTypingOn ? step : { ...step, merged: 'limit' };
  }

  private async describe(
    number: number,
    { by, tool, command, since }: StepOwner,
    before: Checkpoint,
    after: Checkpoint,
    changes: Change[],
  ): Promise<Omit<Step, 'endedAt'>> {
    const paths = changes.slice(0, SUMMARY_LENGTH).map(({ path }) => path);
    // Another chat's command shows here as a change that no call owns.
    const mayBeCommand = by === 'shell' || by === 'other' || (by === 'nobody' && this.isShared(since));
    return {
      number,
      by,
      tool,
      summary: asSummary(command ?? paths.join(', ')),
      files: (await pairRenames(this.writer, changes)).length,
      before: before.id,
      after: after.id,
      since,
      merged: this.isLate ? 'late' : undefined,
      putsBack: (mayBeCommand && number > 1 && (await this.putsBack(changes, by))) || undefined,
    };
  }

  private async putsBack(changes: Change[], by: Step['by']): Promise<boolean> {
    const start = await Checkpoint.load(this.writer, this.turn.before);
    for (const { path, after } of changes)
      if ((after || by === 'nobody') && (await start.entry(path))?.oid === after?.oid) return true;
    return false;
  }

  private isShared(since: number): boolean {
    return rivalsOf(this.writer.journal.recent, { chat: this.turn.chat, startedAt: since }).length > 0;
  }

  private async withoutOtherChats(changes: Change[], after: Checkpoint, since: number): Promise<Change[]> {
    const { writer, turn } = this;
    if (changes.length === 0 || !this.isShared(since)) return changes;
    const history = writer.journal.recentInDetail(since);
    const part = partOf(history.turn(turn.id), since, undefined);
    return (await separateFromOtherChats(writer, history, part, after, changes)).changes;
  }
}

/** Makes steps of what these calls wrote. The latest has the first claim, and one that can write anywhere takes the rest. */
export async function recordCalls(
  chain: StepChain,
  calls: OpenCall[],
  wholeFolder: () => Promise<Checkpoint>,
): Promise<void> {
  for (const call of [...calls].reverse().filter(({ isRecorded }) => !isRecorded)) {
    if (call.kind !== 'file') return chain.checkFolder(await wholeFolder(), call);
    call.isRecorded = await chain.checkFiles(call.paths, { by: 'file', tool: call.tool, since: call.at });
  }
}

export function asSummary(text: string): string {
  return cutTo(text, SUMMARY_LENGTH);
}

/** A scan leaves out a tracked file's usual permission bits, and reading one file does not. */
function differBeyondBits(a: Checkpoint, b: Checkpoint): boolean {
  const essence = ({ trees, info }: Checkpoint): string => JSON.stringify([trees.files, trees.leftOut, info]);
  return essence(a) !== essence(b);
}
