// The fixtures are the files that version 0.1 wrote.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { agentById, agentStatuses, connectAgent, noteEvent, refreshLauncher } from '../../src/agents';
import { settingsPath } from '../../src/agents/setup/agent-settings';
import { fixText } from '../../src/wording';
import { CLI, scenario, type Scene } from '../support/scene';
import { onlyPrograms } from './chat';

const INSTALLED = { bundleDirectory: path.dirname(CLI), by: 'cli' } as const;

function installEarlier(scene: Scene, agent, edit = (text: string) => text) {
  onlyPrograms(scene, { claude: 'echo 2.1.358' });
  const file = settingsPath(scene.data, agentById(agent));
  const text = edit(fs.readFileSync(path.join(__dirname, 'fixtures/hooks-0.1', `${agent}.txt`), 'utf8'));
  scene.write(file, text);
  refreshLauncher(scene.data, INSTALLED);
  noteEvent(scene.data, agent);
  return { file, text };
}

async function stateOf(scene: Scene, agent: string) {
  const status = (await agentStatuses(scene.data)).find(({ id }) => id === agent);
  return [status.state, fixText(status, 'terminal')];
}

describe('hooks that an earlier version installed', () => {
  for (const agent of ['claude', 'codex', 'gemini', 'copilot', 'opencode', 'qwen', 'windsurf'] as const) {
    scenario(`count as connected for ${agent}, and doctor offers the wider ones`, async (scene) => {
      const { file, text } = installEarlier(scene, agent);
      const [state, fix] = await stateOf(scene, agent);
      assert.deepEqual([state, scene.read(file)], ['connected', text]);
      assert.match(fix, new RegExp(`turnback connect ${agent}.*MCP tools`));

      assert.equal((await connectAgent(scene.data, agent, INSTALLED, async () => true)).changed, true);
      fs.utimesSync(path.join(scene.data.path, 'agents', `${agent}.seen`), new Date(), new Date(Date.now() + 5000));
      assert.deepEqual(await stateOf(scene, agent), ['connected', undefined]);
    });
  }

  for (const agent of ['vscode', 'cursor'])
    scenario(`are repaired for ${agent}, where they did harm, by the editor and by any command`, async (scene) => {
      const { file, text } = installEarlier(scene, agent);
      const repaired = scene.read(file);
      assert.equal((await stateOf(scene, agent))[0], 'connected');
      for (const [entry] of Object.values(JSON.parse(repaired).hooks))
        assert.match(agent === 'vscode' ? entry.powershell : entry.command, agent === 'vscode' ? /exit 0$/ : /true'$/);

      scene.write(file, text);
      assert.equal((await stateOf(scene, agent))[0], 'needs-repair');
      const record = path.join(scene.data.path, 'launcher/launcher.json');
      scene.write(record, JSON.stringify({ ...JSON.parse(scene.read(record)), version: '0.1.0' }));
      scene.json('checkpoint');
      assert.equal(scene.read(file), repaired);
    });

  scenario("keep Codex's approval unless the person agrees", async (scene) => {
    const { file, text } = installEarlier(scene, 'codex');
    for (const args of [['codex'], ['codex', '--yes'], ['--yes']]) {
      const codex = scene.json('connect', ...args).agents.find(({ id }) => id === 'codex');
      assert.match(codex.nextSteps.join(), /stay as you approved them/);
    }
    await connectAgent(scene.data, 'codex', INSTALLED, async () => false);
    assert.equal(scene.read(file), text);
  });

  scenario("have a missing entry repaired with Codex's other approvals kept", async (scene) => {
    const { file, text } = installEarlier(scene, 'codex');
    const settings = JSON.parse(text);
    scene.write(file, JSON.stringify({ hooks: { ...settings.hooks, Stop: [] } }));
    assert.equal((await stateOf(scene, 'codex'))[0], 'needs-repair');
    scene.json('connect', 'codex');
    assert.deepEqual(JSON.parse(scene.read(file)), settings);
  });
});
