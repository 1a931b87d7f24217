import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import manifest from '../../package.json';
import { AGENTS } from '../../src/agents';
import { DEFAULT_SETTINGS } from '../../src/checkpoints';
import { SETTING_DESCRIPTIONS } from '../../src/wording';

describe('The manifest', () => {
  before(() => vscode.extensions.getExtension('turnback.turnback')?.activate());

  it('names only commands that exist', async () => {
    const named = JSON.stringify(manifest.contributes).matchAll(/command(?:":"|:)(turnback\.[\w.]+)/g);
    const registered = new Set(await vscode.commands.getCommands());
    assert.deepEqual(
      [...named].map(([, name]) => name).filter((name = '') => !registered.has(name)),
      [],
    );
  });

  it('has a button in the welcome view for each agent, shown if it is installed', () => {
    for (const { id, name } of AGENTS) {
      const entry = manifest.contributes.viewsWelcome.find(({ contents }) => contents.startsWith(`[Connect ${name}]`));
      assert.ok(entry?.when.endsWith(`=~ /\\b${id}\\b/`) && entry.contents.includes(`%22${id}%22`), id);
    }
  });

  it('keeps the palette short, and gives every other command a menu or a key', () => {
    const { commands, keybindings, menus } = manifest.contributes;
    const { commandPalette, ...others } = menus;
    const hidden = commandPalette.filter(({ when }) => when === 'false').map(({ command }) => command);
    assert.equal(commandPalette.length, commands.length, 'each has a condition');
    assert.ok(commands.length - hidden.length <= 25);
    const offered = JSON.stringify([others, keybindings]);
    assert.deepEqual(
      hidden.filter((command) => !offered.includes(`"${command}"`)),
      [],
    );
  });

  it("offers the engine's settings with their defaults, out of a repository's reach", () => {
    const offered: Record<string, { default: unknown; description: string; scope?: string }> =
      manifest.contributes.configuration.properties;
    for (const [name, usual] of Object.entries(DEFAULT_SETTINGS)) {
      if (name === 'previewUrl') continue;
      const { default: value, description, scope } = offered[`turnback.${name}`] ?? {};
      assert.deepEqual(
        { default: value, description, scope },
        { default: usual, description: SETTING_DESCRIPTIONS[name], scope: 'machine' },
        name,
      );
    }
  });
});
