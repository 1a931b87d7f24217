import type { ConflictReason } from '../model';
import { paced } from '../pacer';
import { ancestorsOf } from '../paths';
import { Disk } from '../record/disk';
import { sameEntry, type Entry } from '../record/entry';
import { OffLimits } from '../record/off-limits';
import type { Session } from '../store/session';
import type { Step } from './step';

/** What leaves no room for a file that is to be created. */
interface Obstacles {
  onDisk: string[];
  /** Other creations of the same plan. */
  rivals: Step[];
}

/** The folder as it would be, while a plan is worked out. A conflict goes on as if it were overwritten. */
export class Draft {
  private readonly disk: Disk;
  private readonly offLimits: OffLimits;
  private readonly steps = new Map<string, Step>();

  constructor(readonly session: Session) {
    this.disk = new Disk(session.store.folder);
    this.offLimits = new OffLimits(session.store);
  }

  async current(path: string): Promise<Entry | undefined> {
    return (await this.stepAt(path)).to;
  }

  async set(path: string, to: Entry | undefined, conflict?: ConflictReason, partner?: string): Promise<void> {
    const step = await this.stepAt(path);
    step.to = to;
    step.conflict ??= conflict;
    if (partner !== undefined) step.partners = [...(step.partners ?? []), partner];
  }

  /** Drops the changes to places that are not Turnback's to write in, and gives their paths by reason. */
  async leaveOffLimits(): Promise<Map<string, string[]>> {
    const left = new Map<string, string[]>();
    await paced(this.changing(), (step) => {
      const reason = this.steps.has(step.path) ? this.offLimits.reasonFor(step.path) : undefined;
      if (reason === undefined) return;
      const paths = left.get(reason) ?? [];
      left.set(reason, paths);
      for (const { path } of this.withPartners([step])) if (this.steps.delete(path)) paths.push(path);
    });
    return left;
  }

  /** The steps that change something, and those that `skip` dropped. */
  async finish(conflicts?: 'skip' | 'overwrite'): Promise<{ steps: Step[]; skipped: Step[] }> {
    let steps = this.changing();
    const skipped: Step[] = [];
    for (;;) {
      const obstacles = await this.markObstacles(steps);
      if (conflicts === 'overwrite') return { steps: await this.clearing(steps, obstacles), skipped };
      const dropped = conflicts === 'skip' ? this.withPartners(steps.filter((step) => step.conflict)) : new Set();
      if (dropped.size === 0) return { steps, skipped };
      // A skipped deletion may leave another file with no room, so look again.
      skipped.push(...steps.filter((step) => dropped.has(step)));
      steps = steps.filter((step) => !dropped.has(step));
    }
  }

  private changing(): Step[] {
    return [...this.steps.values()].filter((step) => step.blocked ?? !sameEntry(step.from, step.to));
  }

  private async stepAt(path: string): Promise<Step> {
    let step = this.steps.get(path);
    if (step) return step;
    const { entry, unreadable } = await this.disk.file(path, this.session.objects);
    step = unreadable ? { path, conflict: 'in-the-way', blocked: true } : { path, from: entry, to: entry };
    this.steps.set(path, step);
    return step;
  }

  private async markObstacles(steps: Step[]): Promise<Map<Step, Obstacles>> {
    const deleted = new Set(steps.filter((step) => !step.to && !step.blocked).map((step) => step.path));
    const creations = steps.filter(({ from, to, blocked }) => to && !from && !blocked);
    const obstacles = new Map<Step, Obstacles>();
    await paced(creations, (step) => {
      const onDisk = this.disk.obstaclesTo(step.path).filter((path) => !deleted.has(path));
      obstacles.set(step, { onDisk, rivals: [] });
    });
    // Taking back several turns can call for a file and a directory of one name. The later step is the older turn's.
    const order = new Map(creations.map((step, i) => [step.path, i]));
    creations.forEach((step, i) => {
      for (const j of ancestorsOf(step.path).flatMap((directory) => order.get(directory) ?? [])) {
        const [first, second] = [creations[Math.min(i, j)], creations[Math.max(i, j)]];
        if (first && second) obstacles.get(second)?.rivals.push(first);
      }
    });
    for (const [step, { onDisk, rivals }] of obstacles)
      if (onDisk.length + rivals.length > 0) step.conflict = 'in-the-way';
    return obstacles;
  }

  /** Overwriting deletes what is in the way, which is saved first like all else. */
  private async clearing(steps: Step[], obstacles: Map<Step, Obstacles>): Promise<Step[]> {
    const all = new Set(steps);
    for (const [step, { onDisk, rivals }] of obstacles) {
      for (const rival of rivals) all.delete(rival);
      for (const path of onDisk) {
        const obstacle = await this.stepAt(path);
        if (!obstacle.from || this.offLimits.reasonFor(path) !== undefined) step.blocked = true;
        else all.add(Object.assign(obstacle, { to: undefined, changedBy: 'person' } satisfies Partial<Step>));
      }
    }
    return [...all];
  }

  private withPartners(steps: Step[]): Set<Step> {
    const all = new Set(steps);
    for (const step of all)
      for (const partner of step.partners?.flatMap((path) => this.steps.get(path) ?? []) ?? []) all.add(partner);
    return all;
  }
}
