import path from 'node:path';
import type { Agent } from '../agent';
import { commonEntry, commonReply, eventName, readCommonEvent } from './common-dialect';
import { toolMatcher, type Tools } from './tools';

// A patch inside a shell command gets an `apply_patch` event of its own, with the right directory.
const TOOLS: Tools = { file: ['apply_patch'], shell: ['Bash'] };

export const codex: Agent = {
  id: 'codex',
  name: 'Codex',
  command: 'codex',
  extensions: ['openai.chatgpt'],
  settingsFolder: (env, userHome) => env.CODEX_HOME || path.join(userHome, '.codex'),
  config: {
    format: 'grouped',
    file: 'hooks.json',
    // Any change to an entry voids the person's approval of it.
    events: [
      { name: 'UserPromptSubmit' },
      { name: 'PreToolUse', matcher: toolMatcher(TOOLS) },
      { name: 'PostToolUse', matcher: toolMatcher(TOOLS) },
      { name: 'Stop' },
      { name: 'Interrupt', timeoutSeconds: 3 },
      { name: 'SubagentStart' },
      { name: 'SubagentStop' },
      { name: 'PreCompact' },
      { name: 'PostCompact' },
      { name: 'SessionEnd', timeoutSeconds: 3 },
    ],
    entry: commonEntry,
  },
  restart: 'Restart Codex.',
  timeCaps: { interrupt: 3, 'session-end': 3 },
  read(payload, call) {
    const event = readCommonEvent(payload, eventName(payload, call.event), TOOLS);
    return event?.kind === 'before-tool' && payload.flag('tool_target_is_remote') ? { ...event, paths: [] } : event;
  },
  hears: ['prompt', 'after-tool'],
  reply: commonReply,
  ownRewind: 'Esc twice',
};
