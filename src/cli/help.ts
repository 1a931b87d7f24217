import type { Command, Help } from 'commander';
import { nameOf } from './verb';
import { VERB_GROUPS } from './verb-table';

/** The program's own help, with the verbs grouped by job. Commander groups them only from version 14, which needs Node 20. */
export function groupedHelp(root: Command, help: Help): string {
  const section = (title: string, rows: [term: string, meaning: string][], width: number): string =>
    [title, ...rows.map(([term, meaning]) => help.formatItem(term, width, meaning, help))].join('\n');
  const nameWidth = Math.max(...root.commands.map((verb) => verb.name().length));
  const sections = [
    'Usage: turnback [options] <verb>',
    help.boxWrap(root.description(), help.helpWidth ?? 80),
    ...VERB_GROUPS.map(({ job, verbs }) =>
      section(
        `${job}:`,
        verbs.map((verb) => [nameOf(verb), verb.summary]),
        nameWidth,
      ),
    ),
    section(
      'Options:',
      help.visibleOptions(root).map((option) => [option.flags, option.description]),
      help.longestOptionTermLength(root, help),
    ),
  ];
  return `${sections.join('\n\n')}\n`;
}
