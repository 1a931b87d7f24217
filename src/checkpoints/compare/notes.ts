import type { Note, Turn } from '../model';
import { some } from '../phrases';
import type { Checkpoint, Problem } from '../record/checkpoint';
import type { Session } from '../store/session';

const INCLUDE = 'To record one, add a line with "!" and its path to .turnbackignore';

/** One note for each reason, naming each path once. `unavailable` are files whose committed version is not at hand. */
export function leftOutNotes({ settings }: Session, sides: Checkpoint[], unavailable: string[] = []): Note[] {
  const advice: Record<Problem | 'unavailable', string> = {
    'too-large': `new and larger than ${settings.maxFileMiB} MiB. ${INCLUDE}, or raise maxFileMiB`,
    'over-budget': `more new files than one checkpoint may add. ${INCLUDE}`,
    unreadable: 'no permission to read, or a disk fault. Make it readable to have it recorded',
    name: 'a name that git keeps for itself. Rename it to have it recorded',
    late: 'changed before the checkpoint was finished, so its earlier state is unknown. Raise hookWaitSeconds to wait longer',
    unavailable: 'the committed version is not on this machine. Fetch it with git',
  };
  const problems = new Map<string, keyof typeof advice>(sides.flatMap((side) => side.info.problems));
  for (const path of unavailable) problems.set(path, 'unavailable');
  return Object.entries(advice).flatMap(([problem, text]): Note[] => {
    const paths = [...problems].filter(([, found]) => found === problem).map(([path]) => path);
    return paths.length > 0 ? [{ kind: 'left-out', message: `Left out ${some(paths)}: ${text}.`, paths }] : [];
  });
}

export function turnNotes(turn: Turn): Note[] {
  const notes: Note[] = [];
  if (turn.startedLate) {
    const message = `The checkpoint before turn ${turn.id} was finished after the agent had begun. A file that it deleted in that time cannot be brought back.`;
    notes.push({ kind: 'late', message, paths: [] });
  }
  if (turn.failure !== undefined) {
    const message = turn.after
      ? `A checkpoint was damaged when turn ${turn.id} ended, so the history does not count its files.`
      : `Turn ${turn.id} has no checkpoint of its end, so it is compared with the folder as it is now. ${turn.failure}`;
    notes.push({ kind: 'recording-failed', message, paths: [] });
  }
  if (turn.after && (turn.state === 'interrupted' || turn.closedLate)) {
    const ending = turn.state === 'interrupted' ? 'was interrupted' : 'has finished';
    const later = turn.closedLate ? ', and its after state was taken later' : '';
    const doubt =
      turn.doubtful.length > 0
        ? ` ${some(turn.doubtful)} changed well after its last event, perhaps by your hand.`
        : '';
    notes.push({
      kind: turn.state === 'interrupted' ? 'interrupted' : 'late',
      message: `Turn ${turn.id} ${ending}${later}.${doubt}`,
      paths: turn.doubtful,
    });
  }
  return notes;
}

export function elsewhereNotes(turns: Turn[]): Note[] {
  const paths = [...new Set(turns.flatMap((turn) => turn.elsewhere))];
  const message = `The agent also wrote ${some(paths)}, which this folder's checkpoints do not cover and never restore.`;
  return paths.length > 0 ? [{ kind: 'outside-folder', message, paths }] : [];
}
