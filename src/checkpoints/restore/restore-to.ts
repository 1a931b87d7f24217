import fs from 'node:fs';
import path from 'node:path';
import { leftOutNotes } from '../compare/notes';
import { startOf } from '../compare/scopes';
import { TurnbackError } from '../errors';
import { namesIn, realPathOf, remove, statOf, uniqueName } from '../files';
import type { ApplyOptions, Plan, TurnRef } from '../model';
import { Checkpoint } from '../record/checkpoint';
import { TEMPORARY_NAME } from '../record/walk';
import { withReader } from '../access';
import { readHistory } from '../store/journal';
import type { Store } from '../store/store';
import { applySteps, sweepTemporaries } from './apply';
import { restoreTitle } from './plan';

/** Writes the checkpoint before a turn into a new or empty directory. The folder itself is not touched. */
export function restoreTo(
  store: Store,
  ref: TurnRef,
  directory: string,
  options: Pick<ApplyOptions, 'onProgress' | 'signal'> & { dryRun?: boolean } = {},
): Promise<Plan> {
  return withReader(store, async (session) => {
    const history = readHistory(store);
    const checkpoint = await Checkpoint.load(session, startOf(history, ref).checkpoint);
    const root = realPathOf(path.resolve(directory));
    const found = statOf(root);
    if (root.split(path.sep).includes('.git'))
      throw new TurnbackError('unsafe-folder', `Nothing was written: ${root} is part of git's own data.`);
    // What a killed attempt left behind does not count.
    if (found && (!found.isDirectory() || !namesIn(root).every((name) => TEMPORARY_NAME.test(name)))) {
      throw new TurnbackError('exists', `Nothing was written: ${root} is not an empty folder. Name a new one.`);
    }
    const steps = (await checkpoint.all()).map(({ path, entry }) => ({ path, to: entry }));
    if (!options.dryRun) {
      const writing = {
        root,
        objects: session.objects,
        token: uniqueName(),
        onProgress: options.onProgress,
        signal: options.signal,
      };
      const made = fs.mkdirSync(root, { recursive: true });
      for (const name of namesIn(root).filter((left) => TEMPORARY_NAME.test(left))) remove(path.join(root, name));
      try {
        await applySteps(writing, steps);
      } catch (error) {
        sweepTemporaries(writing, steps);
        await applySteps(
          { root, objects: session.objects, token: writing.token, lenient: true },
          steps.map((step) => ({ path: step.path, from: step.to })),
        );
        if (made && namesIn(root).length === 0) remove(root);
        throw error;
      }
    }
    const files = steps.map((step) => ({ path: step.path, action: 'write' as const, creates: true }));
    return {
      kind: 'restore',
      title: `${restoreTitle(history, ref)}, into ${root}`,
      files,
      notes: leftOutNotes(session, [checkpoint]),
    };
  });
}
