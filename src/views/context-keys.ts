// What the manifest's `when` clauses ask about.
import * as vscode from 'vscode';
import { MANUAL, readSettings } from '../app';
import type { Folders } from './folders/folders';

export function setContext(key: string, value: unknown): void {
  void vscode.commands.executeCommand('setContext', `turnback.${key}`, value);
}

export function publishFolderKeys(folders: Folders): vscode.Disposable {
  const publish = (): void => {
    const { all, listed } = folders;
    const keys = {
      folderCount: listed.length,
      hasTurns: listed.some(({ history }) => history.entries.length > 0),
      isTurnRunning: all.some((folder) => folder.isTurnRunning),
      isManualTurnRunning: all.some(({ history }) => history.running.some(({ agent }) => agent === MANUAL)),
      isRecordingOn: all.some(({ status }) => status.recording !== 'off'),
      isRecordingOff: all.some(({ status }) => status.recording === 'off'),
      canUndo: all.some(({ history }) => history.undoable),
      canRedo: all.some(({ history }) => history.redoable),
      hasPreviews: all.some(({ store }) => readSettings(store.data, store).settings.previewUrl),
    };
    for (const [key, value] of Object.entries(keys)) setContext(key, value);
  };
  publish();
  return folders.onDidChange(publish);
}
