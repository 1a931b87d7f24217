// Hands the terminal to a forked or rewound conversation.
import { spawnSync } from 'node:child_process';
import type { Command } from 'commander';
import type { Branch } from '../app';
import type { Launch } from '../system/running-program';
import { quoteForShell } from '../system/shell-quoting';
import { shortfallText, TurnbackError } from '../wording';
import type { Call } from './call';
import { printable } from './terminal';
import type { Report } from './verb';

export interface OpenOptions {
  open: boolean;
}

export function addOpenOption(command: Command): void {
  command.option('--no-open', 'print the command that opens the conversation, and do not run it');
}

/** On a terminal the agent takes over. Anywhere else the report holds the command that opens it. */
export function openBranch(call: Call, branch: Branch, files: Report, open: boolean): Report | undefined {
  const { chat, launch, prompt, shortfall } = branch;
  const advice = shortfallText(branch);
  if (launch && open && !call.json && process.stdin.isTTY && process.stdout.isTTY) {
    for (const line of files.lines) console.log(line);
    const { status, error } = spawnSync(launch.command, launch.args, {
      cwd: launch.cwd,
      stdio: 'inherit',
      env: { ...process.env, PWD: launch.cwd },
    });
    if (error)
      throw new TurnbackError(
        'failed',
        `The agent did not start (${error.message}). Open it with: ${commandLine(launch)}`,
      );
    process.exitCode = status ?? 1;
    return undefined;
  }
  const promptLines =
    advice !== undefined && prompt !== '' ? ['The prompt, to copy:', ...prompt.split(/\r?\n/).map(printable)] : [];
  const next = launch
    ? ['To open the conversation:', `  ${commandLine(launch)}`]
    : [advice ?? [], ...promptLines].flat();
  const didNothing = shortfall === 'nothing-forked' || shortfall === 'nothing-rewound';
  const refusal = advice !== undefined && didNothing ? new TurnbackError('unsupported', advice) : undefined;
  return { json: { ...files.json, chat, launch, advice, prompt }, lines: [...files.lines, ...next], refusal };
}

function commandLine({ command, args, cwd }: Launch): string {
  return `cd ${quoted(cwd)} && ${[command, ...args].map(quoted).join(' ')}`;
}

function quoted(word: string): string {
  if (/^[\w@%+=:,./-]+$/.test(word)) return word;
  if (printable(word) === word) return quoteForShell(word);
  return `$'${printable(word.replace(/['\\]/g, '\\$&'))}'`;
}
