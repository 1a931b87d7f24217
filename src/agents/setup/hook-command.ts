// The installed command names no path but the home folder, so one settings file serves a host and a container, and
// stays the same through every update. It succeeds when the script is gone: a failing hook would block the agent.
import type { AgentId, HookCommand } from '../agent';

/** In the home folder. It hands over to the launcher in the data directory. */
export const ENTRY_SCRIPT = '.turnback-hook';

export function hookCommand(agent: AgentId, event: string, platform = process.platform): HookCommand {
  const posix = `/bin/sh "$HOME/${ENTRY_SCRIPT}" ${agent} ${event} 2>/dev/null || true`;
  const powershell = `try { & ~/${ENTRY_SCRIPT}.cmd ${agent} ${event} } catch {}; exit 0`;
  if (platform !== 'win32') return { posix, powershell, native: posix };
  // Which shell an agent uses on Windows depends on the machine. Git Bash, cmd and PowerShell all read this alike.
  return {
    posix,
    powershell,
    native: agent === 'gemini' ? powershell : `powershell -NoProfile -Command "${powershell}"`,
  };
}

export function isOurCommand(command: unknown): boolean {
  return typeof command === 'string' && /[/\\]\.turnback-hook(\.cmd|")? /.test(command);
}
