import path from 'node:path';
import { applyEdits, modify, parse, type ParseError } from 'jsonc-parser';
import { TurnbackError } from '../errors';
import { isObject, readText, realPathOf, replaceFile } from '../files';
import type { DataDirectory } from './data-directory';
import type { Store } from './store';

export const SETTINGS = {
  recording: { default: true, description: 'Record checkpoints.' },
  maxFileMiB: { default: 50, description: 'Leave out a new file larger than this many MiB.' },
  maxNewFiles: { default: 50_000, description: 'The most new, untracked files that one checkpoint may add.' },
  maxNewMB: { default: 500, description: 'The most MB of new, untracked files that one checkpoint may add.' },
  listingSeconds: { default: 30, description: 'Pause recording when listing the folder takes longer than this.' },
  pauseMinutes: { default: 30, description: 'How long recording pauses once a folder is over its limits.' },
  gitSeconds: { default: 30, description: 'How long git may stay silent before Turnback gives up on it.' },
  hookWaitSeconds: { default: 20, description: 'How long a prompt waits for its checkpoint.' },
  maxStorageGB: { default: 10, description: 'Drop the oldest turns once all stores together pass this many GB.' },
  maxAgeDays: { default: 0, description: 'Drop turns older than this many days. 0 keeps them.' },
  previewUrl: { default: '', description: 'The address of a local page to take a picture of at each checkpoint.' },
};

export type SettingName = keyof typeof SETTINGS;
export type Settings = { [Name in SettingName]: (typeof SETTINGS)[Name]['default'] };
export type SettingValue = Settings[SettingName];

/** A value that is not valid is named in `problems` and does not count, so a typing slip never stops recording. */
export function readSettings(data: DataDirectory, store?: Store): { settings: Settings; problems: string[] } {
  const file = configFile(data);
  const values = new Map(Object.entries(SETTINGS).map(([name, setting]) => [name, setting.default as unknown]));
  const shared = parseConfig(file);
  const problems = shared.problem ? [shared.problem] : [];
  const given = { ...shared.values, ...store?.record?.settings };
  for (const [name, value] of Object.entries(given)) {
    const problem = problemWith(name, value);
    if (problem) problems.push(`${file}: ${problem}`);
    else values.set(name, value);
  }
  return { settings: Object.fromEntries(values) as Settings, problems };
}

/** Sets a value for every folder, or for `store` alone. Undefined takes it away. */
export function writeSetting(data: DataDirectory, name: string, value: unknown, store?: Store): void {
  const file = configFile(data);
  const shared = parseConfig(file);
  if (!store && shared.problem)
    throw new TurnbackError('bad-config', `${shared.problem} Mend or delete it, then try again.`);
  const current = store ? (store.record?.settings ?? {}) : shared.values;
  const problem = value === undefined ? !Object.hasOwn(current, name) && unknownName(name) : problemWith(name, value);
  if (problem) throw new TurnbackError('usage', problem);
  if (store && name === 'maxStorageGB') throw new TurnbackError('usage', `${name} holds for all folders together.`);
  data.ensure();
  if (store) return store.update({ settings: { ...current, [name]: value } });
  const text = shared.text.trim() === '' ? '{}\n' : shared.text;
  replaceFile(
    realPathOf(file),
    applyEdits(text, modify(text, [name], value, { formattingOptions: { insertSpaces: true, tabSize: 2 } })),
  );
}

export function configFile(data: DataDirectory): string {
  return path.join(data.path, 'config.json');
}

export function isSettingName(name: string): name is SettingName {
  return Object.hasOwn(SETTINGS, name);
}

/** As editors take JSON, with comments and trailing commas. What can be read of a broken file still counts. */
function parseConfig(file: string): { text: string; values: Record<string, unknown>; problem?: string } {
  const text = readText(file) ?? '';
  const errors: ParseError[] = [];
  const parsed: unknown =
    text === '' ? {} : (parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true }) ?? {});
  const line = errors[0] && text.slice(0, errors[0].offset).split('\n').length;
  const problem = line
    ? `${file} is not valid JSON at line ${line}.`
    : isObject(parsed)
      ? undefined
      : `${file} does not hold a JSON object.`;
  return { text, values: isObject(parsed) ? parsed : {}, problem };
}

function unknownName(name: string): string | undefined {
  if (isSettingName(name)) return undefined;
  return `There is no setting "${name}". The settings are ${Object.keys(SETTINGS).join(', ')}.`;
}

function problemWith(name: string, value: unknown): string | undefined {
  if (!isSettingName(name)) return unknownName(name);
  const expected = unmetExpectation(name, value);
  return expected && `${name} must be ${expected}, not ${JSON.stringify(value)}.`;
}

/** What the setting must be, if this value is not that. */
export function unmetExpectation(name: SettingName, value: unknown): string | undefined {
  if (name === 'recording') return typeof value === 'boolean' ? undefined : 'true or false';
  if (name === 'previewUrl')
    return typeof value === 'string' && /^(https?:\/\/\S+)?$/.test(value) ? undefined : 'an http or https address';
  const number = typeof value === 'number' && Number.isFinite(value) ? value : NaN;
  if (name === 'maxAgeDays') return number >= 0 ? undefined : 'a number, 0 or more';
  // Node's timers cannot count much beyond three weeks.
  if (name.endsWith('Seconds')) return number > 0 && number <= 86_400 ? undefined : 'a number above 0, up to 86400';
  return number > 0 ? undefined : 'a number above 0';
}
