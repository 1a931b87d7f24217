// With `temporary-file.ts`, the only code that writes in a folder, but for the line that `includePath` adds on request.
import fs from 'node:fs';
import { hasCode, TurnbackError } from '../errors';
import { flushToDiskAsync, renameOver, statOf } from '../files';
import type { Objects } from '../git/objects';
import { sameButForChangeTime, sameStamp, stampOf, type Stamp } from '../git/stamp';
import type { ApplyOptions } from '../model';
import { inBatches, paced } from '../pacer';
import { ancestorsOf, childOf, onDisk, parentOf } from '../paths';
import { some } from '../phrases';
import { Disk, readDirectory } from '../record/disk';
import { sameEntry } from '../record/entry';
import type { Step } from './step';
import { giveOwner, writeTemporary } from './temporary-file';

export interface Writing extends Pick<ApplyOptions, 'onProgress' | 'signal'> {
  root: string;
  objects: Objects;
  /** Part of the name of every temporary file, so that a later process can sweep them. */
  token: string;
  /** Leave alone a file that is not as its step expects, in place of failing. */
  lenient?: boolean;
}

interface Pending extends Step {
  stamp?: Stamp;
  isHardLinked?: boolean;
  temporary?: string;
}

/**
 * Takes the folder through the steps, skipping any that are done. All new content is on disk, under temporary names,
 * before the first file changes, so a full disk stops it while nothing has. Of `emptied`, the empty directories go.
 */
export async function applySteps(
  writing: Writing,
  steps: Step[],
  emptied = directoriesOfDeletions(steps),
): Promise<void> {
  const { root, signal } = writing;
  const disk = new Disk(root);
  const pending = await stillToDo(writing, disk, steps);
  const [writes, deletions] = [pending.filter((step) => step.to), pending.filter((step) => !step.to)];
  let done = 0;
  const advance = (): void => {
    if (signal?.aborted) throw new TurnbackError('cancelled', 'Cancelled. No file was changed.');
    writing.onProgress?.(Math.floor(++done / 2), pending.length);
  };

  await inBatches([...writes.entries()], async ([i, step]) => {
    const nearest = ancestorsOf(step.path).findLast((directory) => disk.kindOf(directory) === 'directory') ?? '';
    step.temporary = childOf(nearest, `.turnback-${writing.token}-${i}.tmp`);
    if (step.to) await writeTemporary(root, writing.objects, step.temporary, step.to, step.from && step.path);
    advance();
  });
  await paced(deletions, (step) => {
    if (isAsExpected(writing, step)) fs.unlinkSync(onDisk(root, step.path));
    done++;
    advance();
  });
  const needed = new Set(writes.flatMap((step) => ancestorsOf(step.path)));
  removeIfEmpty(
    root,
    emptied.filter((directory) => !needed.has(directory)),
  );
  const made = new Set<string>();
  await paced(writes, (step) => {
    makeRoom(root, step.path, made);
    const temporary = onDisk(root, step.temporary ?? '');
    if (isAsExpected(writing, step)) renameOver(temporary, onDisk(root, step.path));
    else fs.unlinkSync(temporary);
    advance();
  });
  // Or a power cut could take back the renames of a logged operation. The dot passes over what is no directory.
  await inBatches(directoriesAbove(steps), (directory) => flushToDiskAsync(onDisk(root, childOf(directory, '.'))));
}

export function sweepTemporaries({ root, token }: Writing, steps: Step[]): void {
  const disk = new Disk(root);
  for (const directory of directoriesAbove(steps)) {
    if (disk.kindOf(directory) !== 'directory') continue;
    const left = readDirectory(root, directory).filter(({ name }) => name.startsWith(`.turnback-${token}-`));
    for (const { name } of left) fs.unlinkSync(onDisk(root, childOf(directory, name)));
  }
}

function directoriesAbove(steps: Step[]): string[] {
  return [...new Set(['', ...steps.flatMap((step) => ancestorsOf(step.path))])];
}

function directoriesOfDeletions(steps: Step[]): string[] {
  return steps.flatMap((step) => (step.to ? [] : ancestorsOf(step.path)));
}

/** Deepest first. A directory that holds anything stays. */
function removeIfEmpty(root: string, directories: string[]): void {
  const disk = new Disk(root);
  for (const directory of [...new Set(directories)].sort((a, b) => b.length - a.length)) {
    try {
      if (disk.kindOf(directory) === 'directory') fs.rmdirSync(onDisk(root, directory));
    } catch (error) {
      if (!hasCode(error, 'ENOTEMPTY', 'EEXIST', 'ENOENT', 'EACCES', 'EPERM', 'EBUSY')) throw error;
    }
  }
}

/** Reads each file again: no stamp is trusted where bytes are about to be replaced. */
async function stillToDo({ lenient }: Writing, disk: Disk, steps: Step[]): Promise<Pending[]> {
  const pending: Pending[] = [];
  const changed: string[] = [];
  await paced(steps, async (step) => {
    const { entry, stamp, isHardLinked, unreadable } = await disk.file(step.path);
    if (!unreadable && sameEntry(entry, step.from)) pending.push({ ...step, stamp, isHardLinked });
    else if (unreadable || !sameEntry(entry, step.to)) changed.push(step.path);
  });
  const deleted = new Set(pending.filter((step) => !step.to).map((step) => step.path));
  const withRoom: Pending[] = [];
  await paced(pending, (step) => {
    if (step.from ?? disk.obstaclesTo(step.path).every((path) => deleted.has(path))) withRoom.push(step);
    else changed.push(step.path);
  });
  if (changed.length > 0 && !lenient) throw changedMeanwhile(changed);
  return withRoom;
}

/** The last look before a file is replaced. */
function isAsExpected({ root, lenient }: Writing, step: Pending): boolean {
  const stats = statOf(onDisk(root, step.path));
  const now = stats && stampOf(stats);
  // Replacing one name of a hard-linked file moves the change time of its other names.
  const relinked = now && step.stamp && step.isHardLinked && sameButForChangeTime(now, step.stamp);
  if (sameStamp(now, step.stamp) || relinked) return true;
  if (lenient) return false;
  throw changedMeanwhile([step.path]);
}

export function changedMeanwhile(paths: string[]): TurnbackError {
  return new TurnbackError(
    'changed-since',
    `Nothing was changed: ${some(paths)} changed after the plan was made. Try again.`,
    paths,
  );
}

/** Makes the directories above a path, never through a link, and removes empty ones that have its name. */
function makeRoom(root: string, path: string, made: Set<string>): void {
  for (const directory of ancestorsOf(path).filter((ancestor) => !made.has(ancestor))) {
    if (!statOf(onDisk(root, directory))?.isDirectory()) {
      fs.mkdirSync(onDisk(root, directory));
      giveOwner(onDisk(root, directory), onDisk(root, parentOf(directory)), false);
    }
    made.add(directory);
  }
  if (statOf(onDisk(root, path))?.isDirectory()) removeEmptyTree(root, path);
}

function removeEmptyTree(root: string, directory: string): void {
  for (const { name, kind } of readDirectory(root, directory))
    if (kind === 'directory') removeEmptyTree(root, childOf(directory, name));
  fs.rmdirSync(onDisk(root, directory));
}
