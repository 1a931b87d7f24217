import fs from 'node:fs';
import path from 'node:path';
import { finished, pipeline } from 'node:stream/promises';
import { agentFilesOf, type AgentFile } from '../../agents';
import {
  patchesOf,
  previewOf,
  readHistory,
  Store,
  type Chat,
  type Correction,
  type Patch,
  type StoreAddress,
} from '../../checkpoints';
import { Failure, faultOf, hasCode, type Fault } from '../../system/faults';
import { remove, statOf, uniqueName } from '../../system/files';
import { chatTitle } from '../conversations/branches';
import { asListed, listedSteps } from '../history';
import { readmeOf } from './readme';
import { looksSecret } from './secrets';

export interface ExportPlan {
  chat: Chat;
  title: string;
  patches: Patch[];
  agentFiles: AgentFile[];
  /** The files in it that look like secrets by name. */
  secrets: string[];
  /** Why the agent's own files are not in it. */
  omission?: Fault;
}

/** What a person is told of an export. */
export interface ExportSummary extends Pick<ExportPlan, 'title' | 'secrets' | 'omission'> {
  chat: string;
  agent: string;
  turns: number;
}

export interface ExportInput extends Correction {
  store: StoreAddress;
  /** The default is the latest turn's. */
  chat?: string;
}

export async function describeExport({ store, chat, ...correction }: ExportInput): Promise<ExportSummary> {
  return summaryOf(await planExport(Store.at(store), chat, correction));
}

/** `agreedSecrets` are those that the person was warned of. The chat may have gone on while they read that. */
export async function saveExport(
  input: ExportInput & { file: string; overwrite?: boolean; agreedSecrets?: string[] },
): Promise<ExportSummary> {
  const store = Store.at(input.store);
  const plan = await planExport(store, input.chat, input);
  const files = plan.secrets.filter((name) => input.agreedSecrets?.includes(name) === false);
  if (files.length > 0) throw new Failure({ kind: 'new-secrets', files });
  await writeExport(store, plan, input.file, input);
  return summaryOf(plan);
}

function summaryOf({ chat, title, secrets, omission }: ExportPlan): ExportSummary {
  return { chat: chat.id, agent: chat.agent, turns: chat.entries.length, title, secrets, omission };
}

export async function planExport(store: Store, chatId?: string, correction: Correction = {}): Promise<ExportPlan> {
  const history = readHistory(store);
  const chat = history.chat(chatId ?? (history.turns.at(-1) ?? history.entry('last')).chat);
  const patches = await patchesOf(store, chat.entries, correction);
  let omission: Fault | undefined;
  const agentFiles = await agentFilesOf(store.data, chat).catch((error: unknown) => {
    omission = faultOf(error);
    return [];
  });
  const names = [...patches.flatMap(({ paths }) => paths), ...agentFiles.map(({ name }) => `agent/${name}`)];
  const secrets = [...new Set(names)].filter(looksSecret).sort();
  return { chat, title: chatTitle(store, history, chat.id), patches, agentFiles, secrets, omission };
}

/** The archive appears whole or not at all, and only its owner can read it. */
export async function writeExport(
  store: Store,
  plan: ExportPlan,
  file: string,
  { overwrite = false } = {},
): Promise<void> {
  if (!overwrite && statOf(file)) throw nameTaken(file);
  if (!fs.existsSync(path.dirname(file))) throw new Failure({ kind: 'no-folder', folder: path.dirname(file) });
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

function nameTaken(file: string): Failure {
  return new Failure({ kind: 'file-exists', file });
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
  const turns = chat.entries.map((entry) => {
    const { id, prompt, state, startedAt, endedAt } = asListed(entry);
    const patch = plan.patches.find(({ turn }) => turn === id);
    return {
      id,
      prompt,
      state,
      startedAt: date(startedAt),
      endedAt: date(endedAt),
      files: patch?.paths ?? [],
      patch: patch?.name,
      reply: entry.kind === 'turn' ? entry.reply : undefined,
      steps: listedSteps(entry).map((step) => ({ ...step, endedAt: date(step.endedAt) })),
    };
  });
  const previews = chat.entries.flatMap((entry) =>
    (['before', 'after'] as const).flatMap((side) => {
      const source = previewOf(store, entry, side);
      return source === undefined ? [] : { name: `previews/${entry.id}-${side}.png`, source };
    }),
  );
  return [
    { name: 'README.md', source: Buffer.from(readmeOf(plan)) },
    {
      name: 'turns.json',
      source: Buffer.from(`${JSON.stringify({ chat: chat.id, agent: chat.agent, title, turns }, null, 2)}\n`),
    },
    ...previews,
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
