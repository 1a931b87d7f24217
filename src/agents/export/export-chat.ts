import fs from 'node:fs';
import path from 'node:path';
import { finished, pipeline } from 'node:stream/promises';
import {
  hasCode,
  messageOf,
  patchesOf,
  readHistory,
  remove,
  statOf,
  TurnbackError,
  uniqueName,
  type Chat,
  type Patch,
  type Store,
} from '../../checkpoints';
import { agentName } from '../agent-table';
import { chatTitle } from '../conversations/branches';
import { previewOf } from '../previews';
import { agentFilesOf, type AgentFile } from './agent-files';
import { readmeOf } from './readme';
import { looksSecret } from './secrets';

export interface ExportPlan {
  chat: Chat;
  title: string;
  patches: Patch[];
  agentFiles: AgentFile[];
  /** The files in it that look like secrets by name. */
  secrets: string[];
  /** What could not be included. */
  notes: string[];
}

/** What an export would hold. The default chat is the latest turn's. */
export async function planExport(store: Store, chatId?: string): Promise<ExportPlan> {
  const history = readHistory(store);
  const chat = history.chat(
    chatId ?? (history.turns.findLast(({ kind }) => kind === 'turn') ?? history.turn('last')).chat,
  );
  const patches = await patchesOf(store, chat.turns);
  const notes: string[] = [];
  const agentFiles = await agentFilesOf(store.data, chat).catch((error: unknown) => {
    notes.push(`What ${agentName(chat.agent)} keeps of the chat is not included. ${messageOf(error)}`);
    return [];
  });
  const names = [...patches.flatMap(({ paths }) => paths), ...agentFiles.map(({ name }) => `agent/${name}`)];
  const secrets = [...new Set(names)].filter(looksSecret).sort();
  return { chat, title: chatTitle(store, history, chat.id), patches, agentFiles, secrets, notes };
}

/** The archive appears whole or not at all, and only its owner can read it. */
export async function exportChat(
  store: Store,
  plan: ExportPlan,
  file: string,
  { overwrite = false } = {},
): Promise<void> {
  if (!overwrite && statOf(file)) throw nameTaken(file);
  if (!fs.existsSync(path.dirname(file)))
    throw new TurnbackError('not-found', `There is no folder ${path.dirname(file)}.`);
  const scratch = store.file(`export.${uniqueName()}.tmp`);
  const partial = `${file}.${uniqueName()}.tmp`;
  fs.mkdirSync(scratch);
  try {
    const files = [...(await writePatches(plan.patches, scratch)), ...otherFiles(store, plan)];
    await writeZip(files, partial);
    if (!overwrite) claimName(file);
    fs.renameSync(partial, file);
  } finally {
    remove(scratch);
    remove(partial);
  }
}

/** A rename would replace a file that has appeared meanwhile, and not every disk has hard links. */
function claimName(file: string): void {
  try {
    fs.closeSync(fs.openSync(file, 'wx', 0o600));
  } catch (error) {
    throw hasCode(error, 'EEXIST') ? nameTaken(file) : error;
  }
}

function nameTaken(file: string): TurnbackError {
  return new TurnbackError('exists', `Nothing was written: ${file} is there already. Name a new file.`);
}

/** Through files, because git writes a patch faster than it can be compressed. */
async function writePatches(patches: Patch[], scratch: string): Promise<AgentFile[]> {
  const files = [];
  for (const patch of patches) {
    const source = path.join(scratch, path.basename(patch.name));
    const output = fs.createWriteStream(source);
    await Promise.all([finished(output), patch.write(output).finally(() => output.end())]);
    files.push({ name: patch.name, source });
  }
  return files;
}

function otherFiles(store: Store, plan: ExportPlan): AgentFile[] {
  const { chat, title } = plan;
  const date = (time: number | undefined): string | undefined =>
    time === undefined ? undefined : new Date(time).toISOString();
  const turns = chat.turns.map(({ id, prompt, state, startedAt, endedAt }) => {
    const patch = plan.patches.find(({ turn }) => turn === id);
    return {
      id,
      prompt,
      state,
      startedAt: date(startedAt),
      endedAt: date(endedAt),
      files: patch?.paths ?? [],
      patch: patch?.name,
    };
  });
  const previews = chat.turns.flatMap(({ id }) =>
    [previewOf(store, id, 'before') ?? [], previewOf(store, id, 'after') ?? []].flat(),
  );
  return [
    { name: 'README.md', source: Buffer.from(readmeOf(plan)) },
    {
      name: 'turns.json',
      source: Buffer.from(`${JSON.stringify({ chat: chat.id, agent: chat.agent, title, turns }, null, 2)}\n`),
    },
    ...previews.map((source) => ({ name: `previews/${path.basename(source)}`, source })),
    ...plan.agentFiles.map(({ name, source }) => ({ name: `agent/${name}`, source })),
  ];
}

async function writeZip(files: AgentFile[], file: string): Promise<void> {
  const { ZipFile } = await import('yazl');
  const zip = new ZipFile();
  for (const { name, source } of files) {
    if (typeof source !== 'string') zip.addBuffer(source, name);
    // With no size given, a transcript may grow while it is read.
    else
      zip.addReadStreamLazy(name, (give) =>
        give(
          null,
          fs.createReadStream(source).on('error', (error) => zip.emit('error', error)),
        ),
      );
  }
  zip.end();
  const output = fs.createWriteStream(file, { mode: 0o600 });
  zip.on('error', (error: Error) => output.destroy(error));
  await pipeline(zip.outputStream, output);
}
