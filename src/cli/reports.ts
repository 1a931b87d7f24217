// Pieces of output that several verbs share.
import { count, type Note, type Turn } from '../checkpoints';
import type { Report } from './verb';
import { printable, type Styles } from './terminal';

export function noteLines(styles: Styles, notes: Note[]): string[] {
  return notes.map((note) => `${styles.yellow('note:')} ${printable(note.message)}`);
}

export function turnJson(turn: Turn): object {
  const { id, kind, chat, agent, prompt, state, files, checkoutMoved, startedAt, endedAt } = turn;
  const times = { startedAt: new Date(startedAt), endedAt: endedAt === undefined ? undefined : new Date(endedAt) };
  return { id, kind, chat, agent, prompt, state, files, checkoutMoved, ...times };
}

export function turnReport(styles: Styles, turn: Turn, sentence: string, notes: Note[]): Report {
  return { json: { ...turnJson(turn), notes }, lines: [sentence, ...noteLines(styles, notes)] };
}

export function endedSentence({ id, files }: Turn): string {
  return files === 0
    ? `Turn ${id} ended with no changes.`
    : `Turn ${id} ended: ${count(files, 'file')} changed. See them with: turnback changes --turn ${id}`;
}
