import type { Writable } from 'node:stream';
import { listChanges, writePatch, type Store, type Turn } from '../../checkpoints';
import { streamPatch } from '../../checkpoints/compare/git-diff';
import { Checkpoint } from '../../checkpoints/record/checkpoint';
import { withReader } from '../../checkpoints/sessions';

export interface Patch {
  /** In the order of their names, the patches replay the chat. */
  name: string;
  turn?: number;
  paths: string[];
  write(output: Writable): Promise<void>;
}

/** One for each turn that changed something, and one for each gap in which something else did. */
export async function patchesOf(store: Store, turns: Turn[]): Promise<Patch[]> {
  const patches: Patch[] = [];
  const add = (label: string, patch: Omit<Patch, 'name'>): void => {
    const place = String(patches.length + 1).padStart(Math.max(4, String(2 * turns.length).length), '0');
    if (patch.paths.length > 0) patches.push({ name: `patches/${place}-${label}.patch`, ...patch });
  };
  let reached: string | undefined;
  for (const turn of turns) {
    if (reached !== undefined && reached !== turn.before)
      add(`before-turn-${turn.id}`, await gap(store, reached, turn.before));
    reached = turn.after ?? turn.before;
    if (turn.after === undefined && turn.state !== 'running') continue;
    // Exact, since what a turn committed is part of what the next one starts from.
    const scope = { kind: 'turn', turn: turn.id, exact: true } as const;
    const { files } = await listChanges(store, scope);
    const paths = files.flatMap(({ path, from }) => (from === undefined ? [path] : [from, path]));
    add(`turn-${turn.id}`, { turn: turn.id, paths, write: (output) => writePatch(store, scope, [], output) });
  }
  return patches;
}

function gap(store: Store, from: string, to: string): Promise<Omit<Patch, 'name'>> {
  return withReader(store, async (session) => {
    const { changed } = await (await Checkpoint.load(session, from)).compare(await Checkpoint.load(session, to));
    return {
      paths: changed.map(({ path }) => path),
      write: (output) =>
        withReader(store, (reader) => streamPatch(reader, changed, false, (chunk) => output.write(chunk))),
    };
  });
}
