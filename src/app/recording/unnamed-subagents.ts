// Some agents announce a subagent, and then send its events with nothing that ties them to it. The announcement is kept
// in a file of its own, since the hooks of several subagents run at once.
import fs from 'node:fs';
import path from 'node:path';
import { agentsFile, type AgentEvent, type AgentId, type SubagentSign } from '../../agents';
import type { DataDirectory } from '../../checkpoints';
import { digest, namesIn, readRecord, remove, replaceFile } from '../../system/files';
import { readMemory } from './chat-memory';

interface Announcement {
  /** A digest of the agent and its directory. */
  place: string;
  chat: string;
  subagent?: string;
  sign: SubagentSign;
  at: number;
}

/** A prompt follows at once. A first tool call waits for a model. */
const WAIT_MS: Record<SubagentSign, number> = { 'prompt-here': 30_000, 'prompt-apart': 30_000, 'tools-apart': 600_000 };
const TOOL_EVENTS: AgentEvent['kind'][] = ['before-tool', 'after-tool', 'tool-failed', 'activity'];

/** Adds the `subagent` or `parent` that the agent left out. It gives the same answer again to the same `hook` call. */
export function withSubagentNamed(data: DataDirectory, agent: AgentId, event: AgentEvent, hook: string): AgentEvent {
  const { chat, subagent } = event;
  const place = digest(`${agent}\0${event.cwd}`);
  if (event.kind === 'subagent-start' && event.sign) {
    const announcement: Announcement = { place, chat, subagent, sign: event.sign, at: Date.now() };
    replaceFile(agentsFile(data, 'subagents', `${hook}.json`), JSON.stringify(announcement));
    return event;
  }
  if (subagent !== undefined || event.parent !== undefined) return event;
  for (const [file, found] of announcements(data, hook).filter(([, other]) => other.place === place)) {
    if (found.sign === 'prompt-here') {
      if (event.kind === 'prompt' && found.chat === chat && take(file, hook))
        return { ...event, subagent: found.subagent };
    } else if (found.chat !== chat && isNewChat(data, agent, chat)) {
      // Tools do not use up an announcement: a subagent may be announced twice, or not at all.
      const fits =
        found.sign === 'tools-apart' ? TOOL_EVENTS.includes(event.kind) : event.kind === 'prompt' && take(file, hook);
      if (fits) return { ...event, parent: found.chat };
    }
  }
  return event;
}

/** Newest first, without those that other hooks took. Those that are too old are deleted. */
function announcements(data: DataDirectory, hook: string): [string, Announcement][] {
  const all: [string, Announcement][] = [];
  for (const name of namesIn(agentsFile(data, 'subagents')).filter((each) => !each.endsWith('.tmp'))) {
    const file = agentsFile(data, 'subagents', name);
    const found = readRecord<Announcement>(file, 'place', 'chat', 'sign', 'at');
    if (!found || Math.abs(Date.now() - found.at) >= WAIT_MS[found.sign]) remove(file);
    else if (name.endsWith('.json') || name === takenBy(hook)) all.push([file, found]);
  }
  return all.sort(([, a], [, b]) => b.at - a.at);
}

function isNewChat(data: DataDirectory, agent: AgentId, chat: string): boolean {
  const { turn, parent } = readMemory(data, agent, chat);
  return turn === undefined && parent === undefined;
}

/** False if another hook was first. */
function take(file: string, hook: string): boolean {
  try {
    fs.renameSync(file, path.join(path.dirname(file), takenBy(hook)));
    return true;
  } catch {
    return false;
  }
}

function takenBy(hook: string): string {
  return `${hook}.taken`;
}
