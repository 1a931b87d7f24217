import path from 'node:path';
import type { Agent } from '../agent';
import { commonReply, readCommonEvent } from './common-dialect';
import type { Tools } from './tools';

export const PI_TOOLS: Tools = {
  file: ['write', 'edit'],
  shell: ['bash', 'powershell'],
  readOnly: ['read', 'grep', 'find', 'ls'],
};

/** Its events come from `setup/plugins/pi-plugin.ts`. */
export const pi: Agent = {
  id: 'pi',
  name: 'pi',
  command: 'pi',
  settingsFolder: (env, userHome) => env.PI_CODING_AGENT_DIR || path.join(userHome, '.pi', 'agent'),
  config: { format: 'plugin', file: 'extensions/turnback.js' },
  restart: 'Restart pi, or type /reload.',
  read(payload, call) {
    const event = readCommonEvent(payload, call.event, PI_TOOLS);
    return event?.kind === 'prompt' && payload.flag('by_extension') ? { ...event, kind: 'machine-prompt' } : event;
  },
  hears: ['prompt', 'machine-prompt', 'after-tool'],
  reply: commonReply,
  ownRewind: '/tree',
};
