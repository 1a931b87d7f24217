import type { Writable } from 'node:stream';
import { Failure } from '../../system/faults';
import { withReader } from '../access/access';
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
