import { realPathOf } from '../../system/files';
import { checkSeal } from '../access/repair';
import { Disk } from '../disk/disk';
import { OffLimits } from '../disk/off-limits';
import type { Entry } from '../git/entry';
import { readRecent } from '../journal/journal';
import { Checkpoint } from '../session/checkpoint';
import { touchTurn } from '../store/activity';
import type { Store } from '../store/store';
import { recording } from './turns';

/** Before a file tool writes: notes whose files they are, and saves those that the turn's checkpoint left out. */
export async function announceWrites(store: Store, chat: string, files: string[]): Promise<void> {
  if (!readRecent(store).running.some((turn) => turn.chat === chat)) return;
  touchTurn(store, chat);
  await recording(store, async (writer) => {
    const turn = writer.journal.recent.running.find((candidate) => candidate.chat === chat);
    if (!turn) return;
    const { paths, elsewhere } = placesOf(store, files);
    const fresh = paths.filter((path) => !turn.writes.some((write) => write.path === path));
    const saved = new Map<string, Entry | undefined>();
    const disk = new Disk(store.folder);
    const before = fresh.length > 0 ? await Checkpoint.load(writer, turn.before) : undefined;
    for (const path of fresh) {
      // A file that changed before a late checkpoint has no true before state to save.
      if ((await before?.knows(path)) || before?.info.problems.some(([other, why]) => other === path && why === 'late'))
        continue;
      checkSeal(writer);
      const { entry, unreadable } = await disk.file(path, writer.objects);
      if (!unreadable && disk.kindOf(path) !== 'directory') saved.set(path, entry);
    }
    const amended = saved.size > 0 ? await (await before?.amend(saved))?.keep(writer) : undefined;
    const beyond = elsewhere.filter((file) => !turn.elsewhere.includes(file));
    writer.journal.append({
      type: 'write',
      turn: turn.id,
      paths,
      elsewhere: beyond,
      saved: [...saved.keys()],
      before: amended,
    });
  });
}

/** A tool that writes through a link changes the link's target, and one that replaces it changes the link. */
function placesOf(store: Store, files: string[]): { paths: string[]; elsewhere: string[] } {
  const places = { paths: new Set<string>(), elsewhere: new Set<string>() };
  const offLimits = new OffLimits(store);
  for (const file of files.flatMap((named) => [named, realPathOf(named)])) {
    const path = store.relative(file);
    if (path && offLimits.reasonFor(path) === undefined) places.paths.add(path);
    else if (path !== '') places.elsewhere.add(realPathOf(file));
  }
  return { paths: [...places.paths], elsewhere: [...places.elsewhere] };
}
