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

  it('reach the editor from the command line', async () => {
    project.turnback('config', 'pauseMinutes', '12');
    await eventually(() => assert.equal(settings().get('pauseMinutes'), 12));
  });
});
