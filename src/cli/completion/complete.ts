// What may come next on a command line. It is worked out from the verbs' own definitions, and only reads.
import os from 'node:os';
import type { Command, Option } from 'commander';
import { AGENTS, asListed, DEFAULT_SETTINGS, isSettingName, listedSteps, readHistory, type History } from '../../app';
import { headline } from '../../system/text';
import { SETTING_DESCRIPTIONS, titleOf } from '../../wording';
import { Call } from '../call';
import { printable } from '../terminal';
import { COMPLETION_SCRIPTS } from './scripts';

type Choice = [word: string, meaning: string];
type Offer = Choice[] | 'files' | 'directories';

/** The words before the one that is being typed. */
interface Line {
  command: Command;
  positional: string[];
  /** The option whose value comes next. */
  open?: Option;
  directory?: string;
  isPastOptions: boolean;
}

const TURNS_OFFERED = 20;

/** The last of `words` is the one that is being typed. The scripts describe the answer. */
export function completionLines(root: Command, words: string[]): string[] {
  const typed = words.at(-1) ?? '';
  const offer = offerFor(root, lineOf(root, words.slice(0, -1)), typed);
  if (typeof offer === 'string') return [offer];
  const fitting = offer.filter(([word]) => word !== '' && word.startsWith(typed) && printable(word) === word);
  return ['words', ...[...new Map(fitting)].map(([word, meaning]) => `${word}\t${printable(meaning)}`)];
}

function lineOf(root: Command, words: string[]): Line {
  const line: Line = { command: root, positional: [], isPastOptions: false };
  for (const word of words) {
    const { command, open } = line;
    line.open = undefined;
    if (open?.short === '-C') line.directory = word.replace(/^~(?=\/|$)/, () => os.homedir());
    if (open) continue;
    if (line.isPastOptions) line.positional.push(word);
    else if (word === '--') line.isPastOptions = true;
    else if (word.startsWith('-')) line.open = optionWithValue(command, word);
    else if (command === root && line.positional.length === 0 && word !== 'help')
      line.command = root.commands.find((verb) => verb.name() === word) ?? root;
    else line.positional.push(word);
  }
  return line;
}

function optionWithValue({ options }: Command, flag: string): Option | undefined {
  return options.find(({ short, long, required }) => required && (short === flag || long === flag));
}

function offerFor(root: Command, line: Line, typed: string): Offer {
  const { command, open, positional, isPastOptions } = line;
  if (open) return valuesOf(kindOf(open), line, typed);
  if (typed.startsWith('-') && !isPastOptions) {
    const [, flag = '', value = ''] = /^(--[^=]+)=(.*)$/s.exec(typed) ?? [];
    const option = optionWithValue(command, flag);
    if (!option) return flagsOf(command, typed.includes('='));
    const values = valuesOf(kindOf(option), line, value);
    return typeof values === 'string' ? values : values.map(([word, meaning]) => [`${flag}=${word}`, meaning]);
  }
  if (command === root) return root.commands.map((verb) => [verb.name(), verb.description()]);
  const last = command.registeredArguments.at(-1);
  const argument = command.registeredArguments[positional.length] ?? (last?.variadic ? last : undefined);
  return argument ? valuesOf(argument.name(), line, typed) : [];
}

/** Once an `=` is typed, they are the hidden ones, such as `--color=never`. */
function flagsOf(command: Command, withValues: boolean): Choice[] {
  const visible = (each: Command | null): Option[] => each?.createHelp().visibleOptions(each) ?? [];
  const shared = visible(command.parent).filter(({ flags }) => command.options.some((own) => own.flags === flags));
  const options = withValues ? command.options : [...visible(command), ...shared];
  return options.map(({ long, short = '', description }) => [long ?? short, description]);
}

/** What its value is, going by the placeholder in the help. */
function kindOf({ long, flags }: Option): string {
  return long === '--chat' ? 'chat' : long === '--message' ? 'text' : (/<(\w+)/.exec(flags)?.[1] ?? '');
}

function valuesOf(kind: string, { directory, positional: [first = ''] }: Line, typed: string): Offer {
  switch (kind) {
    case 'path':
    case 'paths':
    case 'file':
    case 'place':
    case 'command':
      return 'files';
    case 'dir':
    case 'folder':
    case 'old-path':
      return 'directories';
    case 'agent':
    case 'agents':
      return AGENTS.map(({ id, name }) => [id, name]);
    case 'shell':
      return [...COMPLETION_SCRIPTS.keys()].map((shell) => [shell, '']);
    case 'name':
      return Object.entries(SETTING_DESCRIPTIONS);
    case 'value':
      return isSettingName(first) && typeof DEFAULT_SETTINGS[first] === 'boolean'
        ? [
            ['true', ''],
            ['false', ''],
          ]
        : [];
    case 'chat':
      return (
        historyIn(directory)
          ?.chats.map(({ id, title }): Choice => [id, headline(title)])
          .reverse() ?? []
      );
    case 'turn': {
      const history = historyIn(directory);
      return history ? turnsOf(history, typed) : [];
    }
    default:
      return [];
  }
}

function historyIn(directory: string | undefined): History | undefined {
  try {
    return readHistory(new Call(directory).store);
  } catch {
    // A place with no history, such as the home folder, has nothing to offer.
    return undefined;
  }
}

/** Newest first. A turn's steps are offered once its dot is typed. */
function turnsOf(history: History, typed: string): Choice[] {
  const newest = (choices: Choice[]): Choice[] =>
    choices
      .filter(([word]) => word.startsWith(typed))
      .slice(-TURNS_OFFERED)
      .reverse();
  if (/^\d+\./.test(typed))
    return listedSteps(history.findEntry(parseInt(typed))).map(({ id, summary }) => [id, headline(summary)]);
  const { entries, operations } = history;
  return [
    ...newest(entries.map((entry) => [String(entry.id), headline(asListed(entry).prompt)])),
    ...newest(entries.length > 0 ? [['last', 'The newest turn']] : []),
    ...newest(
      entries.flatMap((entry): Choice[] =>
        entry.kind === 'checkpoint' ? [[entry.name, `Checkpoint ${entry.id}`]] : [],
      ),
    ),
    ...newest(operations.map((operation) => [`op:${operation.id}`, titleOf(operation, 'terminal')])),
  ];
}
