import { Payload } from '../../system/payload';
import type { Happening } from '../event';

/** An agent's names for the tools that change files. */
export interface Tools {
  file: string[];
  shell: string[];
}

const PATH_FIELDS = ['file_path', 'filePath', 'notebook_path', 'target_file', 'path'];
const PATCH_FIELDS = ['command', 'patchText', 'patch', 'input'];
const PATCH_HEADER = /^[ \t]*\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/gm;

export function beforeTool(tools: Tools, name: string | undefined, input: Payload): Happening {
  if (name !== undefined && tools.file.includes(name)) return { kind: 'before-tool', paths: pathsIn(input) };
  if (name !== undefined && tools.shell.includes(name)) return { kind: 'before-tool', paths: [] };
  return { kind: 'activity' };
}

/** Keeps the agent from starting a hook for tools that only read. */
export function toolMatcher(tools: Tools): string {
  return [...tools.file, ...tools.shell].join('|');
}

function pathsIn(input: Payload): string[] {
  if (typeof input.value === 'string') {
    // Either a bare patch, or the arguments as JSON text.
    const parsed = Payload.parse(input.value);
    return typeof parsed.value === 'object' ? pathsIn(parsed) : pathsInPatch(input.value);
  }
  const named = [input, ...input.list('replacements'), ...input.list('files')].flatMap((item) =>
    typeof item.value === 'string' ? item.value : (item.text(...PATH_FIELDS) ?? []),
  );
  return named.length > 0 ? named : pathsInPatch(input.text(...PATCH_FIELDS) ?? '');
}

function pathsInPatch(patch: string): string[] {
  return [...patch.matchAll(PATCH_HEADER)].flatMap((match) => match[1]?.trim() ?? []);
}
