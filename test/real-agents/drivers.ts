// How to point each real agent at the scripted model, and what its tools are called.
import path from 'node:path';
import type { Reply } from './wire-formats';

export const CACHE = path.resolve(__dirname, '../../.cache/real-agents');

export interface Place {
  url: string;
  project: string;
  temporary: string;
}

export interface Driver {
  /** Its program, where that is not named as the agent is. */
  command?: string;
  env(place: Place): Record<string, string>;
  /** Relative to the home folder. An object is written as JSON. */
  files(place: Place): Record<string, string | object>;
  /** The arguments of a first run that configures it. */
  setUp?(place: Place): string[];
  /** Sends one prompt, in a new chat or in `chat`, and exits. */
  args(prompt: string, chat?: string): string[];
  /** It goes on with a chat only in its terminal interface. */
  resumesOnScreen?: boolean;
  write(file: string, content: string): Reply;
  shell(command: string): Reply;
  /** Writes a file through the MCP server. */
  save(file: string, text: string): Reply;
}

const NOTES = { command: process.execPath, args: [path.join(__dirname, 'mcp-server.mjs')] };
const saveAs =
  (tool: string) =>
  (to: string, text: string): Reply => ({ tool, input: { to, text } });

const resume = (flag: string, chat?: string): string[] => (chat ? [flag, chat] : []);
const writeFile = (file_path: string, content: string): Reply => ({
  tool: 'write_file',
  input: { file_path, content },
});
const runShell = (command: string): Reply => ({ tool: 'run_shell_command', input: { command, is_background: false } });

const copilotFiles = ({ project }: Place) => ({
  '.copilot/config.json': { trustedFolders: [project] },
  '.copilot/mcp-config.json': { mcpServers: { notes: { ...NOTES, type: 'local', tools: ['*'] } } },
});
const COPILOT_TOOLS: Pick<Driver, 'write' | 'shell' | 'save'> = {
  write: (file, file_text) => ({ tool: 'create', input: { path: file, file_text } }),
  shell: (command) => ({ tool: 'bash', input: { command, description: 'Append a line' } }),
  save: saveAs('notes-save'),
};

/** Kilo is a fork of opencode. */
const opencodeDriver = (name: string): Driver => ({
  env: () =>
    Object.fromEntries(
      ['MODELS_FETCH', 'AUTOUPDATE', 'LSP_DOWNLOAD', 'DEFAULT_PLUGINS'].map((what) => [
        `${name.toUpperCase()}_DISABLE_${what}`,
        '1',
      ]),
    ),
  files: ({ url }) => ({
    [`.config/${name}/${name}.json`]: {
      model: 'scripted/scripted',
      // On a busy machine, Kilo stops to ask about its own snapshots.
      snapshot: name !== 'kilo',
      mcp: { notes: { type: 'local', command: [NOTES.command, ...NOTES.args] } },
      provider: {
        scripted: {
          npm: '@ai-sdk/openai-compatible',
          options: { baseURL: `${url}/v1`, apiKey: 'dummy' },
          models: { scripted: {} },
        },
      },
    },
    // It installs its plugin library unless that seems done, and with no network it can wait a minute for that.
    '.config/opencode/node_modules/.keep': '',
    '.config/opencode/package-lock.json': { packages: { '': { dependencies: { '@opencode-ai/plugin': '*' } } } },
    '.npmrc': 'offline=true\n',
  }),
  args: (prompt, chat) => ['run', ...resume('--session', chat), prompt],
  write: (filePath, content) => ({ tool: 'write', input: { filePath, content } }),
  shell: (command) => ({ tool: 'bash', input: { command, description: 'Append a line' } }),
  save: saveAs('notes_save'),
});

export const DRIVERS = {
  claude: {
    env: ({ url, temporary }) => ({
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_AUTH_TOKEN: 'dummy',
      CLAUDE_CODE_TMPDIR: temporary,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      DISABLE_AUTOUPDATER: '1',
      DISABLE_TELEMETRY: '1',
    }),
    files: ({ project }) => ({
      '.claude/settings.json': {
        permissions: { defaultMode: 'default', allow: ['Bash', 'Write', 'Edit', 'Agent', 'mcp__notes'] },
      },
      '.claude.json': {
        hasCompletedOnboarding: true,
        mcpServers: { notes: NOTES },
        projects: { [project]: { hasTrustDialogAccepted: true } },
      },
    }),
    args: (prompt, chat) => [...resume('--resume', chat), '-p', prompt],
    write: (file_path, content) => ({ tool: 'Write', input: { file_path, content } }),
    shell: (command) => ({ tool: 'Bash', input: { command } }),
    save: saveAs('mcp__notes__save'),
  },
  codex: {
    env: () => ({ SCRIPTED_KEY: 'dummy' }),
    files: ({ url, project }) => ({
      // It offers its patch tool only to a model that it knows by name.
      '.codex/config.toml': `model = "gpt-5.5"
model_provider = "scripted"
approval_policy = "never"
sandbox_mode = "workspace-write"
check_for_update_on_startup = false
[notice.model_migrations]
"gpt-5.5" = "gpt-6-sol"
[analytics]
enabled = false
[model_providers.scripted]
name = "scripted"
base_url = "${url}/v1"
env_key = "SCRIPTED_KEY"
wire_api = "responses"
[mcp_servers.notes]
command = ${JSON.stringify(NOTES.command)}
args = ${JSON.stringify(NOTES.args)}
default_tools_approval_mode = "approve"
required = true
[projects."${project}"]
trust_level = "trusted"
`,
    }),
    args: (prompt, chat) => ['exec', '--skip-git-repo-check', ...resume('resume', chat), prompt],
    write: (file, content) => ({
      tool: 'apply_patch',
      input: `*** Begin Patch\n*** Add File: ${file}\n+${content.trimEnd()}\n*** End Patch\n`,
    }),
    shell: (cmd) => ({ tool: 'exec_command', input: { cmd } }),
    save: (to, text) => ({ namespace: 'mcp__notes', tool: 'save', input: { to, text } }),
  },
  gemini: {
    env: ({ url }) => ({ GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: 'dummy' }),
    files: ({ project }) => ({
      '.gemini/settings.json': {
        security: { auth: { selectedType: 'gemini-api-key' } },
        model: { name: 'gemini-2.5-flash' },
        privacy: { usageStatisticsEnabled: false },
        general: { enableAutoUpdate: false },
        mcpServers: { notes: NOTES },
      },
      '.gemini/trustedFolders.json': { [project]: 'TRUST_FOLDER' },
    }),
    args: (prompt, chat) => ['--yolo', ...resume('--resume', chat), '-p', prompt],
    write: writeFile,
    shell: runShell,
    save: saveAs('mcp_notes_save'),
  },
  copilot: {
    env: ({ url }) => ({
      COPILOT_OFFLINE: 'true',
      COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
      COPILOT_MODEL: 'scripted',
      COPILOT_AUTO_UPDATE: 'false',
    }),
    files: copilotFiles,
    args: (prompt, chat) => ['--allow-all-tools', ...resume('--resume', chat), '-C', '.', '-p', prompt],
    ...COPILOT_TOOLS,
  },
  opencode: opencodeDriver('opencode'),
  kilo: opencodeDriver('kilo'),
  qwen: {
    env: ({ url }) => ({ OPENAI_BASE_URL: `${url}/v1`, OPENAI_API_KEY: 'dummy', OPENAI_MODEL: 'scripted' }),
    files: () => ({
      '.qwen/settings.json': {
        security: { auth: { selectedType: 'openai' } },
        privacy: { usageStatisticsEnabled: false },
        mcpServers: { notes: NOTES },
      },
    }),
    args: (prompt, chat) => ['--yolo', ...resume('--resume', chat), '-p', prompt],
    write: writeFile,
    shell: runShell,
    save: saveAs('mcp__notes__save'),
  },
  pi: {
    env: () => ({ PI_OFFLINE: '1' }),
    files: ({ url }) => ({
      '.pi/agent/models.json': {
        providers: {
          scripted: { baseUrl: `${url}/v1`, api: 'openai-completions', apiKey: 'dummy', models: [{ id: 'scripted' }] },
        },
      },
      '.pi/agent/settings.json': { defaultProvider: 'scripted', defaultModel: 'scripted' },
      '.pi/agent/mcp.json': { mcpServers: { notes: { ...NOTES, exposure: 'direct' } } },
    }),
    args: (prompt, chat) => [...resume('--session', chat), '-p', prompt],
    write: (file, content) => ({ tool: 'write', input: { path: file, content } }),
    shell: (command) => ({ tool: 'bash', input: { command } }),
    save: saveAs('mcp__notes__save'),
  },
  cline: {
    env: () => ({}),
    files: () => ({ '.cline/data/settings/cline_mcp_settings.json': { mcpServers: { notes: NOTES } } }),
    setUp: ({ url }) => ['auth', '-p', 'openai-compatible', '-k', 'dummy', '-m', 'scripted', '-b', `${url}/v1`],
    // One word alone would be taken for a command.
    args: (prompt, chat) => ['--act', '--auto-approve', 'true', ...resume('--id', chat), `${prompt} `],
    resumesOnScreen: true,
    write: (file, new_text) => ({ tool: 'editor', input: { path: file, new_text } }),
    shell: (command) => ({ tool: 'run_commands', input: { commands: [command] } }),
    save: saveAs('notes__save'),
  },

  // The runtime of its Copilot session type. vscode.test.ts drives the Local agent.
  vscode: {
    command: 'node',
    env: ({ url }) => ({ SCRIPTED_URL: `${url}/v1`, COPILOT_OFFLINE: 'true' }),
    files: copilotFiles,
    args: (prompt, chat) => [
      path.join(__dirname, 'copilot-runtime.mjs'),
      path.join(CACHE, 'editor/lib/vscode'),
      prompt,
      chat ?? '',
    ],
    ...COPILOT_TOOLS,
  },
} satisfies Record<string, Driver>;

export type RealAgent = keyof typeof DRIVERS;
