// What fork, rewind and resend share: asking, reporting, and handing the terminal to the agent.
import { spawnSync } from 'node:child_process';
import type { Command } from 'commander';
import { quoteForShell, rewindChat, type Branch, type Launch } from '../agents';
import {
  planOperation,
  prepareOperation,
  requireNoConflict,
  TurnbackError,
  type Plan,
  type TurnRef,
} from '../checkpoints';
import type { Call } from './call';
import { applyOptionsOf, namingFlags, planReport, writing, type OperationOptions } from './operation';
import { printable } from './terminal';
import type { Report } from './verb';

export interface OpenOptions {
  open: boolean;
}

export function addOpenOption(command: Command): void {
  command.option('--no-open', 'print the command that opens the conversation, and do not run it');
}

/** The restore that a rewind would make. Unless it is only to be shown, one that would be refused is refused here. */
export function planRewind({ store }: Call, turn: TurnRef, options: OperationOptions): Promise<Plan> {
  const { conflicts } = applyOptionsOf(options);
  return namingFlags('restore', async () => {
    if (!options.dryRun && !options.endRunning) await prepareOperation(store);
    const plan = await planOperation(store, { kind: 'restore', turn }, { conflicts });
    if (!options.dryRun && !conflicts) requireNoConflict(plan);
    return plan;
  });
}

export async function rewind(
  call: Call,
  turn: TurnRef,
  options: OperationOptions & OpenOptions,
  { confirmed, ...rest }: { confirmed?: Plan; prompt?: string; keepFiles?: boolean },
): Promise<Report | undefined> {
  const apply = { ...applyOptionsOf(options), confirmed };
  const branch = await namingFlags('restore', () =>
    writing((watch) => rewindChat(call.store, turn, { ...rest, apply: { ...apply, ...watch } })),
  );
  return openBranch(call, branch, options);
}

/** On a terminal the agent takes over. Anywhere else the report holds the command that opens it. */
export function openBranch(
  call: Call,
  { chat, launch, advice, prompt, outcome }: Branch,
  { open }: OpenOptions,
): Report | undefined {
  const files = outcome ? planReport(call, outcome, 'done') : { json: { files: [], notes: [] }, lines: [] };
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
  const refusal = advice !== undefined && !outcome ? new TurnbackError('unsupported', advice) : undefined;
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
