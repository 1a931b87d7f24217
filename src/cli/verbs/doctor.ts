import { version } from '../../../package.json';
import {
  agentStatuses,
  checkPath,
  folderStatus,
  FORMAT,
  gitVersion,
  isErasedByRebuild,
  listStores,
  measureStore,
  readHistory,
  readSettings,
  runningRecorders,
  type AgentStatus,
} from '../../app';
import { AGENT_STATES, containerText, count, faultText, fixText, ruleText, worded } from '../../wording';
import type { Call } from '../call';
import { noteJson } from '../json';
import { noteLines } from '../reports';
import { bytesText, columns, printable, type Styles } from '../terminal';
import type { Report, Verb } from '../verb';

const RECORDER_STATES = {
  running: 'is running',
  idle: "is not running: an agent's next hook starts it",
  off: 'is switched off, so each hook does the work itself',
};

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
  const found = await checkPath({ store: call.address, path: call.pathInFolder(path) });
  const explanation = { ...found, rule: ruleText(found.rule) };
  const verdict = explanation.recorded ? styles.green('is recorded') : styles.yellow('is left out');
  return {
    json: explanation,
    lines: [`${printable(explanation.path || '.')} ${verdict}: ${printable(explanation.rule)}`],
  };
}

async function setupSection({ data, styles }: Call): Promise<Report> {
  const git = await gitVersion(data);
  const [running] = runningRecorders(data);
  const recorder = {
    state: running ? 'running' : readSettings(data).settings.recorder ? 'idle' : 'off',
    pid: running?.process.pid,
  } as const;
  const lines = [
    `${styles.bold(`Turnback ${version}`)}, ${git ? `git ${git}` : styles.red('no git: install it, or put it on PATH')}`,
    `Data in ${printable(data.path)}`,
    `The recorder ${RECORDER_STATES[recorder.state]}${running ? ` as process ${running.process.pid}` : ''}`,
  ];
  return { json: { version, git: git ?? null, data: data.path, recorder }, lines };
}

function folderSection(call: Call): Report {
  const { styles } = call;
  try {
    const { folder } = call.store;
    const { recording, notes } = folderStatus(call.store);
    const fails = recording === 'on' && notes.some(({ kind }) => kind === 'recording-failed');
    return {
      json: { folder: { path: folder, recording, notes: notes.map(noteJson) } },
      lines: [
        `${styles.bold('This folder')} ${printable(folder)}: ${fails ? 'recording fails' : `recording is ${recording}`}`,
        ...noteLines(styles, notes),
      ],
    };
  } catch (error) {
    return { json: { folder: null }, lines: [printable(worded(error, 'terminal').message)] };
  }
}

function storesSection({ data, styles }: Call): Report {
  const stores = listStores(data).map((store) => ({
    folder: store.folder,
    directory: store.directory,
    format: store.format,
    removed: store.isRemoved,
    turns: store.format > FORMAT ? null : readHistory(store).entries.length,
    ...measureStore({ store: store.address }),
  }));
  const rows = stores.map(({ folder, removed, turns, format, ownBytes, borrowedBytes }) => [
    `  ${printable(folder)}${removed ? styles.yellow(' (gone)') : ''}`,
    turns === null ? styles.yellow(`newer format ${format}`) : count(turns, 'turn'),
    bytesText(ownBytes),
    borrowedBytes > 0 ? styles.dim(`and ${bytesText(borrowedBytes)} shared with its repository`) : '',
  ]);
  return { json: { stores }, lines: [styles.bold('Stores'), ...(rows.length > 0 ? columns(rows) : ['  None yet.'])] };
}

async function agentsSection({ data, directory, styles }: Call): Promise<Report> {
  const agents = (await agentStatuses(data, { folder: directory })).map(wordedStatus);
  const container = isErasedByRebuild(data) ? containerText(data.path) : undefined;
  const isAbsent = (agent: WordedStatus): boolean => agent.state === 'not-installed' && agent.lastEventAt === undefined;
  const absent = agents.filter(isAbsent).map(({ name }) => name);
  const lines = [
    styles.bold('Agents'),
    ...agents.filter((agent) => !isAbsent(agent)).flatMap((agent) => agentLines(styles, agent)),
    ...(absent.length > 0 ? [styles.dim(`  Not installed: ${absent.join(', ')}`)] : []),
    ...(container === undefined ? [] : [printable(container)]),
  ];
  return { json: { agents, container }, lines };
}

interface WordedStatus extends Pick<
  AgentStatus,
  'id' | 'name' | 'installed' | 'connected' | 'configFile' | 'state' | 'lastEventAt'
> {
  summary: string;
  lastFailure?: { at: number; message: string };
  fix?: string;
}

function wordedStatus(status: AgentStatus): WordedStatus {
  const { id, name, installed, connected, configFile, state, lastEventAt, lastFailure } = status;
  return {
    ...{ id, name, installed, connected, configFile, state, lastEventAt },
    summary: AGENT_STATES[state],
    lastFailure: lastFailure && { at: lastFailure.at, message: faultText(lastFailure.fault, 'terminal') },
    fix: fixText(status, 'terminal'),
  };
}

function agentLines(
  styles: Styles,
  { name, state, summary, connected, lastEventAt, lastFailure, fix }: WordedStatus,
): string[] {
  const when = (time: number): string => new Date(time).toLocaleString();
  const seen = lastEventAt === undefined ? (connected ? '; no event yet' : '') : `; last event ${when(lastEventAt)}`;
  return [
    `  ${name}: ${(state === 'connected' ? styles.green : styles.yellow)(summary)}${seen}`,
    ...(lastFailure ? [`    Last failure, ${when(lastFailure.at)}: ${printable(lastFailure.message)}`] : []),
    ...(fix === undefined ? [] : [`    ${printable(fix)}`]),
  ];
}
