import path from 'node:path';
import type { Agent } from '../agent';
import { commonReply, eventName, readCommonEvent } from './common-dialect';
import type { Tools } from './tools';

const TOOLS: Tools = {
  file: [
    'create_file',
    'replace_string_in_file',
    'multi_replace_string_in_file',
    'insert_edit_into_file',
    'edit_notebook_file',
    'apply_patch',
    'createFile',
    'editFiles',
  ],
  shell: ['run_in_terminal', 'runInTerminal', 'run_task', 'send_to_terminal'],
  readOnly: [
    'read_file',
    'list_dir',
    'file_search',
    'grep_search',
    'semantic_search',
    'get_errors',
    'get_changed_files',
    'view_image',
    'fetch_webpage',
    'manage_todo_list',
    'runSubagent',
  ],
};

export const vscode: Agent = {
  id: 'vscode',
  name: 'VS Code chat',
  extensions: ['github.copilot-chat'],
  alsoKnownBy: ['code', 'code-insiders'],
  settingsFolder: (_env, userHome) => path.join(userHome, '.copilot'),
  config: {
    format: 'flat',
    file: 'hooks/turnback-vscode.json',
    header: { version: 1 },
    // VS Code ignores matchers.
    events: [
      'UserPromptSubmit',
      'PreToolUse',
      'PostToolUse',
      'Stop',
      'SubagentStart',
      'SubagentStop',
      'PreCompact',
    ].map((name) => ({ name })),
    // The Copilot runtime ignores `windows`. Without `powershell` it runs `command` there, fails, and denies the tool.
    entry: ({ posix, powershell }, timeout) => ({
      type: 'command',
      command: posix,
      windows: powershell,
      powershell,
      timeout,
    }),
    isFaulty: (entry) => entry.powershell === undefined,
  },
  restart: 'Reload the VS Code window.',
  read(payload, call) {
    // Copilot CLI reads the same folder of hooks.
    if (call.env.COPILOT_CLI) return undefined;
    const event = readCommonEvent(payload, eventName(payload, call.event), TOOLS);
    return event?.kind === 'compaction-start' ? { ...event, silentEnd: true } : event;
  },
  hears: ['prompt', 'after-tool'],
  reply: commonReply,
  ownRewind: 'Restore Checkpoint, on the message in the Chat view',
};
