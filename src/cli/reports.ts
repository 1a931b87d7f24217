// Pieces of output that several verbs share.
import type { LogEntry, Note, Recorded, Turn } from '../app';
import { count, noteText, uncountedMark } from '../wording';
import { entryJson, noteJson } from './json';
import { printable, type Styles } from './terminal';
import type { Report } from './verb';

export function noteLines(styles: Styles, notes: Note[]): string[] {
  return notes.map((note) => `${styles.yellow('note:')} ${printable(noteText(note, 'terminal'))}`);
}

export function recordedReport(styles: Styles, { entry, notes }: Recorded<LogEntry>, sentence: string): Report {
  return { json: { ...entryJson(entry), notes: notes.map(noteJson) }, lines: [sentence, ...noteLines(styles, notes)] };
}

export function endedSentence(turn: Turn): string {
  const { id, files } = turn;
  if (files === 0 && uncountedMark(turn)) return `Turn ${id} ended, and changed no recorded file.`;
  return files === 0
    ? `Turn ${id} ended with no changes.`
    : `Turn ${id} ended: ${count(files, 'file')} changed. See them with: turnback changes --turn ${id}`;
}
