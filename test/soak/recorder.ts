// Three agents work through the installed command while the recorder is killed and frozen at random. Run: npm run soak
import assert from 'node:assert/strict';
import { randomInt } from 'node:crypto';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { runningRecorders } from '../../src/agents';
import { findStore, readHistory, readSettings } from '../../src/checkpoints';
import { withReader } from '../../src/checkpoints/access/access';
import { Checkpoint } from '../../src/checkpoints/session/checkpoint';
import { namesIn } from '../../src/system/files';
import { isAlive } from '../../src/system/processes';
import { spawnInstalled, useLauncher } from '../support/installed-hook';
import { inScene, type Scene } from '../support/scene';

const CHATS = ['one', 'two', 'three'];
const TURNS_EACH = Math.ceil(Number(process.env.TURNS ?? 500) / CHATS.length);

const tally = { events: 0, killed: 0, killedAtWork: 0, frozen: 0, frozenAtWork: 0, slowestMs: 0 };

/** A prompt, and what each of its calls wrote. The call's summary is that text, or the file's name. */
interface Played {
  prompt: string;
  calls: { summary: string; text: string }[];
}

const queued = (s: Scene) => namesIn(path.join(s.data.path, 'agents/queue')).filter((name) => name.endsWith('.json'));

/** No event has an id, so nothing but the queue keeps one from counting twice. */
async function play(s: Scene, chat: string): Promise<Played[]> {
  const cwd = s.path(`../${chat}`);
  const send = async (name: string, fields = {}) => {
    const start = performance.now();
    const event = { session_id: chat, cwd, hook_event_name: name, ...fields };
    assert.equal(await spawnInstalled(s, ['claude', name], event).ended, '', 'A hook gave a warning.');
    tally.slowestMs = Math.max(tally.slowestMs, Math.round(performance.now() - start));
    tally.events++;
  };
  const file = path.join(cwd, 'file');
  s.write(file, 'start');
  s.sh(`cd '${cwd}'; init`);
  const turns: Played[] = [];
  for (let n = 0; n < TURNS_EACH; n++) {
    const turn: Played = { prompt: `${chat} ${n}`, calls: [] };
    turns.push(turn);
    await send('UserPromptSubmit', { prompt: turn.prompt });
    for (let left = randomInt(1, 5); left > 0; left--) {
      const text = `${turn.prompt}.${left}`;
      const isShell = randomInt(3) > 0;
      const call = isShell
        ? { tool_name: 'Bash', tool_input: { command: text } }
        : { tool_name: 'Write', tool_input: { file_path: file } };
      await send('PreToolUse', call);
      s.write(file, text);
      // Now and then more than a pipe holds.
      await send('PostToolUse', { ...call, tool_response: 'x'.repeat(randomInt(10) === 0 ? 200_000 : 100) });
      turn.calls.push({ summary: isShell ? text : 'file', text });
      if (randomInt(4) === 0) await sleep(randomInt(200));
    }
    await send('Stop');
  }
  return turns;
}

async function disturb(s: Scene, isOver: () => boolean): Promise<void> {
  while (!isOver()) {
    await sleep(randomInt(50, 2500));
    const target = runningRecorders(s.data)[0]?.process;
    if (!target) continue;
    const signal = (name: NodeJS.Signals) => {
      try {
        if (isAlive(target)) process.kill(target.pid, name);
      } catch {
        // A hook has just killed it.
      }
    };
    const how = randomInt(2) === 0 ? 'killed' : 'frozen';
    signal(how === 'killed' ? 'SIGKILL' : 'SIGSTOP');
    tally[how]++;
    if (queued(s).length > 0) tally[`${how}AtWork`]++;
    if (how === 'killed') continue;
    // Shorter and longer than a hook waits, and than it takes for a hook to kill it.
    await sleep(randomInt(100, 4000));
    signal('SIGCONT');
  }
}

async function verify(s: Scene, chat: string, played: Played[]): Promise<void> {
  const store = findStore(s.data, s.path(`../${chat}`));
  const { turns } = readHistory(store);
  assert.deepEqual(
    turns.map(({ prompt, state, startedLate, closedLate, steps }) => ({
      prompt,
      state,
      isLate: Boolean(startedLate || closedLate),
      steps: steps.map(({ summary, merged }) => summary + (merged ?? '')),
    })),
    played.map(({ prompt, calls }) => ({
      prompt,
      state: 'finished',
      isLate: false,
      steps: calls.map(({ summary }) => summary),
    })),
  );
  await withReader(store, async (session) => {
    const textAt = async (id: string) =>
      String(await session.objects.read((await (await Checkpoint.load(session, id)).entry('file')).oid));
    let text = 'start';
    for (const [n, turn] of turns.entries()) {
      assert.equal(await textAt(turn.before), text);
      for (const [i, step] of turn.steps.entries())
        assert.equal(await textAt(step.after), (text = played[n].calls[i].text));
      assert.equal(await textAt(turn.after), text);
    }
  });
}

void inScene(async (s) => {
  useLauncher(s);
  let isOver = false;
  const agents = Promise.all(CHATS.map((chat) => play(s, chat))).finally(() => (isOver = true));
  const [played] = await Promise.all([agents, disturb(s, () => isOver)]);
  for (const [n, chat] of CHATS.entries()) await verify(s, chat, played[n]);
  assert.deepEqual(queued(s), []);
  assert.ok(tally.slowestMs < 1000 * readSettings(s.data).settings.hookWaitSeconds, 'A hook passed its deadline.');
  assert.ok(tally.killedAtWork > 0 && tally.frozenAtWork > 0, 'Too few turns to catch the recorder at work.');
  console.log({ turns: TURNS_EACH * CHATS.length, ...tally });
});
