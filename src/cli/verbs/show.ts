import {
  asListed,
  changesOf,
  listedSteps,
  readHistory,
  type Correction,
  type ListedStep,
  type LogEntry,
} from '../../app';
import { headline } from '../../system/text';
import { commitsIn, count, spanText, stepOwnerText, titleOf } from '../../wording';
import { addCorrectionOptions, turnRefOf } from '../arguments';
import { changesLines } from '../change-list';
import { entryJson, noteJson } from '../json';
import { columns, printable, timeText, type Styles } from '../terminal';
import type { Verb } from '../verb';

export const showVerb: Verb<Correction> = {
  usage: 'show [turn]',
  summary: "Show a turn's prompt, reply, steps, commits and files",
  examples: ['show', 'show 3', 'show 3.12'],
  pages: true,
  options: addCorrectionOptions,
  async run({ store, address, styles }, { exact, withCommits }, [argument]) {
    const ref = argument === undefined ? 'last-turn' : turnRefOf(argument);
    const history = readHistory(store);
    const { name, entry, step: only } = history.span(ref);
    const changes = await changesOf({ store: address, scope: { kind: 'turn', turn: ref, exact, withCommits } });
    const { files, committed, notes } = changes;
    const steps = listedSteps(entry).filter((_, i) => !only || entry?.kind !== 'turn' || entry.steps[i] === only);
    const reply = entry?.kind === 'turn' ? entry.reply : undefined;
    const operation = entry ? undefined : history.operations.find(({ id }) => id === name.id);
    const sections = [
      entry ? heading(styles, entry) : [],
      operation ? [`${styles.bold(spanText(name, 'terminal'))}  ${printable(titleOf(operation, 'terminal'))}`] : [],
      only
        ? [styles.bold(`Step ${steps[0]?.id ?? ''}: ${printable(stepOwnerText(only))}`), ...indented(only.summary)]
        : [],
      reply && !only ? [styles.bold('Reply'), ...indented(reply)] : [],
      steps.length > 0 && !only ? [styles.bold('Steps'), ...columns(steps.map((step) => stepCells(styles, step)))] : [],
      changesLines(styles, changes),
    ];
    return {
      json: {
        turn: entry ? { ...entryJson(entry), reply: reply ?? null } : null,
        steps: steps.map((step) => ({ ...step, endedAt: new Date(step.endedAt) })),
        commits: commitsIn(notes).flatMap(({ id, subject, root, isAmended }) =>
          isAmended ? [] : { id, subject, ...(root && { root }) },
        ),
        files,
        committed,
        notes: notes.map(noteJson),
      },
      lines: sections.filter((lines) => lines.length > 0).flatMap((lines, i) => (i > 0 ? ['', ...lines] : lines)),
    };
  },
};

function heading(styles: Styles, entry: LogEntry): string[] {
  const { id, kind, agent, state, startedAt, prompt } = asListed(entry);
  const facts = [printable(agent), timeText(startedAt), ...(state === 'finished' ? [] : [state])];
  return [
    `${styles.bold(`${kind === 'turn' ? 'Turn' : 'Checkpoint'} ${id}`)}  ${styles.dim(facts.join('  '))}`,
    ...indented(prompt),
  ];
}

function indented(text: string): string[] {
  const lines = text.trim() === '' ? [] : text.trimEnd().split(/\r?\n/);
  return lines.map((line) => `  ${line.split('\t').map(printable).join('\t')}`.trimEnd());
}

function stepCells(styles: Styles, step: ListedStep): string[] {
  return [
    `  ${styles.bold(step.id)}`,
    printable(stepOwnerText(step)),
    count(step.files, 'file'),
    printable(headline(step.summary)) + (step.merged ? styles.yellow(' (merged)') : ''),
  ];
}
