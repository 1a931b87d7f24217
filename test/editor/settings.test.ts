import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { eventually } from '../ui/support/workbench';
import { project } from './workspace';

const settings = (): vscode.WorkspaceConfiguration => vscode.workspace.getConfiguration('turnback');

describe('Settings', () => {
  it('reach the hooks from the editor', async () => {
    await settings().update('maxFileMiB', 7, vscode.ConfigurationTarget.Global);
    await eventually(() => assert.match(project.turnback('config', 'maxFileMiB'), /\b7\b/));
  });

  it('take the size limit under its released id and its new one', async () => {
    const hooksHave = (value: number): Promise<void> =>
      eventually(() => assert.equal(JSON.parse(project.turnback('config', '--json')).settings.maxFileMiB, value));
    await settings().update('maxFileMiB', 8, vscode.ConfigurationTarget.Global);
    await hooksHave(8);
    project.turnback('config', 'maxFileMiB', '9');
    await eventually(() => assert.equal(settings().get('maxFileMiB'), 9));
    await settings().update('maxFileSize', 10, vscode.ConfigurationTarget.Global);
    await hooksHave(10);
    project.turnback('config', 'maxFileMiB', '11');
    await eventually(() => assert.equal(settings().get('maxFileSize'), 11));
  });

  it('reach the editor from the command line', async () => {
    project.turnback('config', 'pauseMinutes', '12');
    await eventually(() => assert.equal(settings().get('pauseMinutes'), 12));
  });

  it('keep the later of two quick changes on the command line', async () => {
    const pattern = new vscode.RelativePattern(vscode.Uri.file(process.env.TURNBACK_HOME ?? ''), 'config.json');
    const watcher = vscode.workspace.createFileSystemWatcher(pattern);
    let hasNoticed = false;
    for (const on of [watcher.onDidChange, watcher.onDidCreate]) on(() => (hasNoticed = true));
    await eventually(() => {
      if (!hasNoticed) project.turnback('config', 'listingSeconds', '11');
      assert.ok(hasNoticed);
    });
    watcher.dispose();
    project.turnback('config', 'listingSeconds', '22');
    await eventually(() => assert.equal(settings().get('listingSeconds'), 22));
    assert.match(project.turnback('config', 'listingSeconds'), /\b22\b/);
  });
});
