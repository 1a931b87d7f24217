import { TurnbackError, type OperationRequest } from '../../checkpoints';
import type { HunkTarget } from '../../views/diff/hunk-lenses';
import { readFileDiff } from '../../views/diff/hunks';
import type { Editor } from '../../views/editor';
import { runOperation } from './run-operation';

export async function revertHunk(editor: Editor, target: HunkTarget): Promise<void> {
  const { folder, scope, file, key } = target;
  const request = async (): Promise<OperationRequest> => {
    const hunk = (await readFileDiff(target)).hunks.find((candidate) => candidate.key === key);
    if (!hunk)
      throw new TurnbackError(
        'changed-since',
        `Nothing was reverted: this part of ${file.path} has just changed. Look at it again.`,
      );
    // The one hunk of an added or deleted file is the file.
    const isWhole = file.status === 'added' || file.status === 'deleted';
    return { kind: 'revert', scope, paths: [file.path], hunk: isWhole ? undefined : hunk.number };
  };
  await runOperation(editor, { folder, request });
}
