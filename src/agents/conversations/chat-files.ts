// What an agent keeps of one chat. All but opencode name such files and folders for the chat's id.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { Chat, DataDirectory } from '../../checkpoints';
import { relativeTo } from '../../system/paths';
import { runProgram } from '../../system/programs';
import { readText } from '../../system/text';
import { findAgent } from '../agent-table';
import { requireAgentCommand } from '../setup/discovery';

export interface AgentFile {
  /** Its path in the export, below `agent/`. */
  name: string;
  source: string | Buffer;
}

const SEARCH_DEPTH = 5;
const NOT_CHATS = ['node_modules', 'extensions', 'plugins', 'worktrees', 'skills', 'pkg', '.git'];
/** A shorter id could be part of any name. */
const SHORTEST_ID = 16;

export async function agentFilesOf(data: DataDirectory, chat: Chat): Promise<AgentFile[]> {
  const agent = findAgent(chat.agent);
  if (!agent) return [];
  if (agent.id === 'opencode') return opencodeFiles(data, chat.id);
  const settingsFolder = agent.settingsFolder(data.env, data.userHome);
  const transcripts = chat.entries
    .flatMap((entry) => (entry.kind === 'turn' ? (entry.details?.transcript ?? []) : []))
    .filter(isFile);
  const named = chat.id.length >= SHORTEST_ID ? namedFor(chat.id, settingsFolder, SEARCH_DEPTH) : [];
  const files = [...new Set([...transcripts, ...named])].filter((file) => !file.endsWith('.lock'));
  const outputs = agent.id === 'copilot' ? copilotOutputs(data, files) : [];
  return [...files, ...outputs].map((source) => ({
    name: relativeTo(settingsFolder, source) ?? path.basename(source),
    source,
  }));
}

/** Long tool output is in the temporary folder, for as long as that keeps it. */
function copilotOutputs({ env }: DataDirectory, files: string[]): string[] {
  const log = readText(files.find((file) => file.endsWith('events.jsonl')) ?? '') ?? '';
  const folder = env.TMPDIR || os.tmpdir();
  const names = entriesOf(folder).map(({ name }) => name);
  return names
    .filter((name) => name.includes('copilot-tool-output') && log.includes(name))
    .map((name) => path.join(folder, name))
    .filter(isFile);
}

/** It keeps chats in a database, and long tool output in files that the chat names. */
async function opencodeFiles(data: DataDirectory, chat: string): Promise<AgentFile[]> {
  const launch = {
    command: requireAgentCommand(data, 'opencode'),
    args: ['export', '--pure', chat.replace(/^-+/, '')],
    cwd: data.userHome,
  };
  const session = await runProgram(launch, data.env);
  const outputs = new Set<string>();
  JSON.parse(session, (key, value: unknown) => {
    if (key === 'outputPath' && typeof value === 'string' && path.basename(path.dirname(value)) === 'tool-output')
      outputs.add(value);
    return value;
  });
  return [
    { name: 'session.json', source: Buffer.from(session) },
    ...[...outputs].filter(isFile).map((source) => ({ name: `tool-output/${path.basename(source)}`, source })),
  ];
}

/** Links are not followed. An empty `id` matches everything. */
function namedFor(id: string, folder: string, depth: number): string[] {
  return entriesOf(folder).flatMap((entry) => {
    const file = path.join(folder, entry.name);
    if (entry.name.includes(id)) return entry.isDirectory() ? namedFor('', file, depth) : entry.isFile() ? [file] : [];
    return entry.isDirectory() && depth > 1 && !NOT_CHATS.includes(entry.name) ? namedFor(id, file, depth - 1) : [];
  });
}

function entriesOf(folder: string): fs.Dirent[] {
  try {
    return fs.readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

function isFile(file: string): boolean {
  return fs.statSync(file, { throwIfNoEntry: false })?.isFile() === true;
}
