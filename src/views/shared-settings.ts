import { existsSync } from 'node:fs';
import * as vscode from 'vscode';
import { configFile, DEFAULT_SETTINGS, readSettings, writeSetting, type DataDirectory, type SettingName } from '../app';
import type { DataRemoval } from './data-removal';
import { DisposableOwner } from './disposable-owner';
import { errorText, notify } from './messages';

/** A preview address belongs to one folder, so it has no place among the user's settings. */
const SHARED: SettingName[] = (Object.keys(DEFAULT_SETTINGS) as SettingName[]).filter((name) => name !== 'previewUrl');
/** The Settings editor makes a title of an id, and would show "Max File Mi B". The released id wins while it is set. */
const RENAMED = { released: 'maxFileMiB', id: 'maxFileSize' };
const LAST_AGREED = 'sharedSettings';

/** Hooks read only `config.json`. This keeps that file and the Settings editor saying the same, both ways. */
export class SharedSettings extends DisposableOwner {
  /** Values on their way from the file to the editor. By the time one arrives, the file may hold a newer one. */
  private readonly underway = new Set<string>();

  constructor(
    private readonly data: DataDirectory,
    private readonly memento: vscode.Memento,
    removal: DataRemoval,
  ) {
    super();
    const pattern = new vscode.RelativePattern(vscode.Uri.file(data.path), 'config.json');
    const watcher = this.own(vscode.workspace.createFileSystemWatcher(pattern));
    for (const event of [watcher.onDidCreate, watcher.onDidChange]) this.own(event(() => this.reconcile(() => false)));
    this.own(
      vscode.workspace.onDidChangeConfiguration((event) => {
        const affects = (id: string): boolean => event.affectsConfiguration(`turnback.${id}`);
        // Setting the new id takes the released one away, and that change comes next.
        if (affects(RENAMED.id) && !affects(RENAMED.released) && isSet(RENAMED.id) && isSet(RENAMED.released))
          void editorSettings().update(RENAMED.released, undefined, vscode.ConfigurationTarget.Global);
        const changed = SHARED.filter((name) => affects(name) || affects(idOf(name)));
        const edited = changed.filter((name) => !this.underway.delete(JSON.stringify([name, editorValue(name)])));
        if (changed.length > 0) this.reconcile((name) => edited.includes(name));
      }),
    );
    // Either side may have changed while the editor was closed. Removing the data removes the settings too.
    const wereRemoved = removal.hasHappened && !existsSync(configFile(data));
    const agreed = memento.get<Record<string, unknown>>(LAST_AGREED, {});
    this.reconcile((name) => !wereRemoved && editorValue(name) !== (agreed[name] ?? DEFAULT_SETTINGS[name]));
  }

  private reconcile(editorWins: (name: SettingName) => boolean): void {
    this.copyDifferences(editorWins).catch((error: unknown) => {
      notify('error', `A setting was not shared with the hooks. ${errorText(error)}`);
    });
  }

  private async copyDifferences(editorWins: (name: SettingName) => boolean): Promise<void> {
    const { settings, problems } = readSettings(this.data);
    const editor = editorSettings();
    const differing = SHARED.filter((name) => editorValue(name) !== settings[name]);
    const unlessDefault = (name: SettingName, value: unknown): unknown =>
      value === DEFAULT_SETTINGS[name] ? undefined : value;
    const [toFile, toEditor] = [differing.filter(editorWins), differing.filter((name) => !editorWins(name))];
    for (const name of toFile) writeSetting(this.data, name, unlessDefault(name, editorValue(name)));
    // A broken file reads as the defaults, which nobody chose.
    if (problems.length > 0) return;
    for (const name of toEditor) this.underway.add(JSON.stringify([name, settings[name]]));
    const { Global } = vscode.ConfigurationTarget;
    await Promise.all(
      toEditor.map(async (name) => editor.update(idOf(name), unlessDefault(name, settings[name]), Global)),
    );
    await this.memento.update(LAST_AGREED, readSettings(this.data).settings);
  }
}

function idOf(name: SettingName): string {
  return name === RENAMED.released && !isSet(name) ? RENAMED.id : name;
}

function editorValue(name: SettingName): unknown {
  return editorSettings().get(idOf(name));
}

function isSet(id: string): boolean {
  return editorSettings().inspect(id)?.globalValue !== undefined;
}

function editorSettings(): vscode.WorkspaceConfiguration {
  return vscode.workspace.getConfiguration('turnback');
}
