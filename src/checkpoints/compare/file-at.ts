import type { Writable } from 'node:stream';
import { Failure } from '../../system/faults';
import { paced } from '../../system/pacer';
import { withReader } from '../access/access';
import { sameEntry } from '../git/entry';
import { readHistory } from '../journal/journal';
import type { SpanRef } from '../model/points';
import { Checkpoint } from '../session/checkpoint';
import type { Store } from '../store/store';

/** Writes a file's bytes as they were at the start of a span. For a link, that is its target. It does not end `output`. */
export function writeFileAt(store: Store, ref: SpanRef, path: string, output: Writable): Promise<void> {
  return withReader(store, async (session) => {
    const { name, start } = readHistory(store).span(ref);
    const checkpoint = await Checkpoint.load(session, start.checkpoint);
    const entry = await checkpoint.entry(path);
    if (!entry) throw new Failure({ kind: 'no-file', path, span: name, isLeftOut: !(await checkpoint.knows(path)) });
    await session.objects.stream(entry.oid, (chunk) => output.write(chunk));
  });
}

/** The numbers of a turn's steps that changed a file. Each left one version of it. */
export function stepsChanging(store: Store, turn: number, path: string): Promise<number[]> {
  return withReader(store, async (session) => {
    const numbers: number[] = [];
    await paced(readHistory(store).turn(turn).steps, async (step) => {
      const [before, after] = [await Checkpoint.load(session, step.before), await Checkpoint.load(session, step.after)];
      const isKnown = (await before.knows(path)) && (await after.knows(path));
      if (isKnown && !sameEntry(await before.entry(path), await after.entry(path))) numbers.push(step.number);
    });
    return numbers;
  });
}
