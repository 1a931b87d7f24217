import { version } from '../../../package.json';
import {
  count,
  explainPath,
  folderStatus,
  FORMAT,
  gitVersion,
  listStores,
  messageOf,
  readHistory,
  storeSize,
} from '../../checkpoints';
import { agentsSection } from '../agents-section';
import type { Call } from '../call';
import { noteLines } from '../reports';
import { bytesText, columns, printable } from '../terminal';
import type { Report, Verb } from '../verb';

export const doctorVerb: Verb = {
  usage: 'doctor [path]',
  summary: 'Check git, the agents and the stores, or say whether a path is recorded',
  examples: ['doctor', 'doctor .env'],
  async run(call, _, [path]) {
    if (path !== undefined) return pathSection(call, path);
    const sections = [
      ...(await Promise.all([setupSection(call), agentsSection(call)])),
      folderSection(call),
      storesSection(call),
    ];
    return {
      json: Object.fromEntries(sections.flatMap((section) => Object.entries(section.json))),
      lines: sections.flatMap((section, i) => [...(i > 0 ? [''] : []), ...section.lines]),
    };
  },
};

async function pathSection(call: Call, path: string): Promise<Report> {
  const { styles } = call;
  const explanation = await explainPath(call.store, call.pathInFolder(path));
  const verdict = explanation.recorded ? styles.green('is recorded') : styles.yellow('is left out');
  return {
    json: explanation,
    lines: [`${printable(explanation.path || '.')} ${verdict}: ${printable(explanation.rule)}`],
  };
}

async function setupSection({ data, styles }: Call): Promise<Report> {
  const git = await gitVersion(data);
  const lines = [
    `${styles.bold(`Turnback ${version}`)}, ${git ? `git ${git}` : styles.red('no git: install it, or put it on PATH')}`,
    `Data in ${printable(data.path)}`,
  ];
  return { json: { version, git: git ?? null, data: data.path }, lines };
}

function folderSection(call: Call): Report {
  const { styles } = call;
  try {
    const { folder } = call.store;
    const { recording, notes } = folderStatus(call.store);
    return {
      json: { folder: { path: folder, recording, notes } },
      lines: [
        `${styles.bold('This folder')} ${printable(folder)}: recording is ${recording}`,
        ...noteLines(styles, notes),
      ],
    };
  } catch (error) {
    return { json: { folder: null }, lines: [printable(messageOf(error))] };
  }
}

function storesSection({ data, styles }: Call): Report {
  const stores = listStores(data).map((store) => ({
    folder: store.folder,
    directory: store.directory,
    format: store.format,
    removed: store.isRemoved,
    turns: store.format > FORMAT ? null : readHistory(store).turns.length,
    ...storeSize(store),
  }));
  const rows = stores.map(({ folder, removed, turns, format, ownBytes, borrowedBytes }) => [
    `  ${printable(folder)}${removed ? styles.yellow(' (gone)') : ''}`,
    turns === null ? styles.yellow(`newer format ${format}`) : count(turns, 'turn'),
    bytesText(ownBytes),
    borrowedBytes > 0 ? styles.dim(`and ${bytesText(borrowedBytes)} shared with its repository`) : '',
  ]);
  return { json: { stores }, lines: [styles.bold('Stores'), ...(rows.length > 0 ? columns(rows) : ['  None yet.'])] };
}
