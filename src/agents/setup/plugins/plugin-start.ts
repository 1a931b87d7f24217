// Some agents have no hook commands, so a plugin calls the launcher for them. Its text is the same on every machine.
import { HOOK_TIMEOUT_SECONDS, type AgentId } from '../../agent';
import { ENTRY_SCRIPT } from '../hook-command';

export function pluginMark(agent: AgentId): string {
  return `// Written by "turnback connect ${agent}".`;
}

/** Defines `callHook(name, fields)`, which gives the hook's reply and never fails. */
export function pluginStart(agent: AgentId, waitSeconds = HOOK_TIMEOUT_SECONDS): string {
  return `${pluginMark(agent)} "turnback disconnect ${agent}" removes it.
import { spawn } from 'node:child_process';
import { homedir } from 'node:os';
import { join } from 'node:path';

function callHook(name, fields) {
  return new Promise((resolve) => {
    const payload = JSON.stringify(fields);
    const script = join(homedir(), '${ENTRY_SCRIPT}');
    const options = {
      env: { ...process.env, TURNBACK_AGENT_PID: String(process.pid) },
      stdio: ['pipe', 'pipe', 'ignore'],
      windowsHide: true,
    };
    const child =
      process.platform === 'win32'
        ? spawn('"' + script + '.cmd" ${agent} ' + name, { ...options, shell: true })
        : spawn('/bin/sh', [script, '${agent}', name], { ...options, detached: true });
    const chunks = [];
    const finish = () => {
      clearTimeout(timer);
      resolve(Buffer.concat(chunks).toString());
    };
    const timer = setTimeout(finish, ${waitSeconds * 1000});
    child.on('error', finish).on('close', finish);
    child.stdout.on('data', (chunk) => chunks.push(chunk));
    child.stdin.on('error', () => {}).end(payload);
  })
    .then((text) => JSON.parse(text || '{}'))
    .catch(() => ({}));
}
`;
}
