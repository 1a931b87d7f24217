import type { Command, OptionValues } from 'commander';
import type { TurnbackError } from '../wording';
import type { Call } from './call';

/** What a verb has to say, to a program and to a person. */
export interface Report {
  json: object;
  lines: string[];
  /** Nothing was done, and the report says what to do instead. */
  refusal?: TurnbackError;
}

export interface Verb<Options = OptionValues> {
  /** The name and its arguments, such as `restore <turn>`. */
  usage: string;
  summary: string;
  /** Command lines, without the leading `turnback`. */
  examples: string[];
  /** It prints something other than a report, and so takes no `--json`. */
  raw?: boolean;
  /** What it prints can be long, and goes through the pager. With `from-end`, the pager opens at the last line. */
  pages?: true | 'from-end';
  options?(command: Command): void;
  run(call: Call, options: Options, args: string[]): Promise<Report | undefined> | Report | undefined;
}

export function nameOf({ usage }: Verb): string {
  return usage.replace(/ .*/, '');
}
