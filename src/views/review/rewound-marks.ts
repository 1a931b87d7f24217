import { inWorker } from '../../worker';
import type { FolderContext } from '../folders/folder-context';

/** Clears the marks of what each new restore rewound, whether it was made here or on the command line. */
export async function clearRewoundMarks({ store, history, marks }: FolderContext): Promise<void> {
  const restores = history.operations.filter(({ id, kind }) => kind === 'restore' && id > marks.clearedUpTo);
  for (const { id, turn = 0, files, paths } of restores) {
    const all =
      files > paths.length
        ? (await inWorker('listChangesInOrder', store, { kind: 'turn', turn: `op:${id}` })).files.map(
            (file) => file.path,
          )
        : paths;
    marks.clearRewound(id, turn, new Set(all));
  }
}
