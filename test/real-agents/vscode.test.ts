// VS Code's own Local agent, in the real editor with the package installed.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { CODE_SERVER } from '../../scripts/editors/browser-builds';
import { inCache } from '../../scripts/programs';
import { InstalledEditor } from '../ui/support/installed-editor';
import { eventually, type Workbench } from '../ui/support/workbench';
import { CACHE } from './drivers';
import { ScriptedModel } from './scripted-model';

const SETTINGS = {
  'chat.disableAIFeatures': false,
  'chat.tools.edits.autoApprove': { '**/*': true },
  'telemetry.telemetryLevel': 'off',
  'workbench.secondarySideBar.defaultVisibility': 'visible',
};

function nameModel(editor: InstalledEditor, url: string): void {
  const model = {
    id: 'scripted',
    name: 'Scripted',
    url: `${url}/v1/chat/completions`,
    toolCalling: true,
    vision: false,
    maxInputTokens: 128_000,
    maxOutputTokens: 8000,
    editTools: ['find-replace'],
  };
  const file = path.join(editor.sandbox.root, 'editor/User/chatLanguageModels.json');
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(
    file,
    JSON.stringify([{ name: 'Own', vendor: 'customendpoint', apiType: 'chat-completions', models: [model] }]),
  );
}

/** Opening the list of models is what enables the built-in chat extension. */
async function chooseModel(window: Workbench): Promise<void> {
  const input = window.page.locator('.interactive-input-part');
  await input.getByText('Auto', { exact: true }).click();
  await window.page.getByText('Manage Models...').click({ force: true });
  await input.getByText('Scripted', { exact: true }).waitFor({ timeout: 180_000 });
  await window.page.getByText('Install Model Providers').waitFor();
  await window.press('Escape');
}

async function say(window: Workbench, prompt: string): Promise<void> {
  await window.page.locator('.interactive-input-part .monaco-editor').click();
  await window.page.keyboard.type(prompt);
  await window.press('Enter');
}

describe("the real vscode's Local agent", () => {
  const model = new ScriptedModel();
  let editor: InstalledEditor;
  before(async () => {
    await model.start();
    const installedAt: [string, string] = [
      path.join(CACHE, 'node/bin/node'),
      path.join(CACHE, 'editor/out/node/entry.js'),
    ];
    editor = new InstalledEditor({ ...CODE_SERVER, installedAt });
    nameModel(editor, model.url);
  });
  after(async () => {
    await editor.windows[0]?.page.screenshot({ path: inCache('vscode-chat.png') });
    await editor.close();
    model.stop();
  });

  it('is connected by a click, has a turn with a subagent recorded and restored, and tells its model', async () => {
    const project = editor.sandbox.project('project', { 'log.txt': 'start\n' });
    const turns = () =>
      JSON.parse(project.turnback('log', '--json')).turns.map(({ agent, prompt, state, files }) => [
        agent,
        prompt,
        state,
        files,
      ]);
    const create = (file: string) => ({
      tool: 'create_file',
      input: { filePath: project.path(file), content: 'new\n' },
    });
    const window = await editor.open({ folder: project.folder, settings: SETTINGS });

    await window.changes.getByRole('button', { name: 'Connect VS Code chat' }).click();
    await window.toast('VS Code chat is connected').waitFor();
    await window.run('Notifications: Clear All Notifications');
    await chooseModel(window);

    model.script('SUBWORK', [create('sub.txt')]);
    model.script('ALPHA', [
      create('alpha.txt'),
      { tool: 'runSubagent', input: { prompt: 'SUBWORK', description: 'Write a file' } },
      {
        tool: 'replace_string_in_file',
        input: { filePath: project.path('log.txt'), oldString: 'start', newString: 'alpha' },
      },
    ]);
    await say(window, 'ALPHA');
    await eventually(() => assert.equal(model.requestsFor('ALPHA').length, 4));
    await eventually(() => assert.deepEqual(turns(), [['vscode', 'ALPHA', 'finished', 3]]));
    assert.deepEqual(
      JSON.parse(project.turnback('show', '1', '--json')).steps.map(({ tool, summary }) => `${tool} ${summary}`),
      ['create_file alpha.txt', 'create_file sub.txt', 'replace_string_in_file log.txt'],
    );

    await window.change('sub.txt').waitFor();
    await window.restoreShownTurn();
    await window.answer('Restore 3 files');
    await window.toast('Restored 3 files').waitFor();
    assert.deepEqual(
      ['log.txt', 'alpha.txt', 'sub.txt'].map((file) => project.read(file)),
      ['start\n', undefined, undefined],
    );
    await window.run('Notifications: Clear All Notifications');

    model.script('BRAVO', []);
    await say(window, 'BRAVO');
    await eventually(() => assert.deepEqual(turns()[1], ['vscode', 'BRAVO', 'finished', 0]));
    assert.match(model.requestsFor('BRAVO')[0], /The user changed files with Turnback.{0,600}alpha\.txt/);
  });
});
