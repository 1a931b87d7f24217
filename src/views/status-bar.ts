import * as vscode from 'vscode';
import { MANUAL, type Note, type Turn } from '../app';
import { noteText } from '../wording';
import type { Connections } from './connections';
import { DisposableOwner } from './disposable-owner';
import type { Folders } from './folders/folders';
import type { TurnEvents } from './folders/turn-events';
import { takeBackChip } from './take-back-chip';
import { isRunning, turnTitle } from './text/labels';
import { withoutIcons } from './text/plain-text';

export interface Chip {
  icon: string;
  text: string;
  tooltip: string;
  command?: vscode.Command;
  /** Tells apart two chips that read the same and act on different things. */
  subject?: string;
  background?: 'errorBackground' | 'warningBackground';
}

const CHECKPOINTED_MS = 2500;
const NOT_RECORDING: Note['kind'][] = ['recording-failed', 'recording-off', 'folder-removed'];

/** Whether recording works, and Undo and Redo while there are any. */
export class StatusBar extends DisposableOwner {
  private readonly recording = this.createItem('recording', 'Turnback Recording', 1);
  private readonly undo = this.createItem('undo', 'Turnback Undo', 0);
  private readonly redo = this.createItem('redo', 'Turnback Redo', -1);
  private readonly shown = new Map<vscode.StatusBarItem, string>();
  private checkpointedTimer?: NodeJS.Timeout;

  constructor(
    private readonly folders: Folders,
    turns: TurnEvents,
    private readonly connections: Connections,
  ) {
    super();
    this.own(folders.onDidChange(() => this.render()));
    this.own(connections.onDidChange(() => this.render()));
    this.own(turns.onDidCheckpoint(({ turn }) => !isRunning(turn) && this.flashCheckpointed()));
    this.own({ dispose: () => clearTimeout(this.checkpointedTimer) });
    this.render();
  }

  private render(): void {
    this.show(this.recording, this.recordingChip());
    this.show(this.undo, takeBackChip(this.folders, 'undo'));
    this.show(this.redo, takeBackChip(this.folders, 'redo'));
  }

  private recordingChip(): Chip | undefined {
    const all = this.folders.followed.filter(({ attempt, status }) => !attempt || !status.removed);
    for (const folder of all) {
      const note = folder.status.notes.find(({ kind }) => NOT_RECORDING.includes(kind));
      // One worktree that was switched off says nothing about this window.
      if (!note || (folder.attempt && note.kind === 'recording-off')) continue;
      const command = { command: 'turnback.showNote', title: 'Show why', arguments: [{ row: 'note', folder, note }] };
      const why = { tooltip: `${folder.name}: ${noteText(note, 'editor')}`, command, subject: folder.store.id };
      if (note.kind === 'recording-off') return { icon: 'circle-slash', text: 'Recording off', ...why };
      if (note.kind === 'folder-removed' && folder.store.worktree)
        return { icon: 'info', text: 'Worktree removed', ...why };
      if (note.kind === 'folder-removed')
        return { icon: 'warning', text: 'Folder removed', background: 'warningBackground', ...why };
      if (note.kind === 'recording-failed' && note.fault !== folder.status.failure?.fault)
        return { icon: 'error', text: 'Not recording', background: 'errorBackground', ...why };
      return folder.status.recording === 'paused'
        ? { icon: 'debug-pause', text: 'Recording paused', background: 'warningBackground', ...why }
        : { icon: 'error', text: 'Checkpoint failed', background: 'errorBackground', ...why };
    }
    const running = all.flatMap((folder) => folder.history.running.map((turn) => ({ folder, turn }))).at(-1);
    if (running) {
      const { folder, turn } = running;
      const where = folder.attempt ? ` in ${withoutIcons(folder.name)}` : '';
      return { icon: 'record', text: `Recording turn ${turn.id}${where}`, tooltip: turnTitle(turn) };
    }
    if (this.checkpointedTimer) return { icon: 'check', text: 'Checkpointed', tooltip: 'Turnback took a checkpoint' };
    return this.idleChip(all.flatMap(({ history }) => history.turns.at(-1) ?? []));
  }

  /** `latest` holds each folder's newest turn. */
  private idleChip(latest: Turn[]): Chip | undefined {
    const { state } = this.connections;
    if (state === 'broken') {
      const command = { command: 'turnback.doctor', title: 'Check agents' };
      const tooltip = "No connected agent's hooks can run. Click to check the agents.";
      return { icon: 'warning', text: 'Not recording', tooltip, command, background: 'warningBackground' };
    }
    // Someone who records by hand needs no agent.
    if (state === 'none' && latest.some(({ agent }) => agent !== MANUAL)) {
      const command = { command: 'turnback.connect', title: 'Connect agents' };
      const tooltip = 'Turnback records nothing by itself until an agent is connected. Click to connect one.';
      return { icon: 'debug-disconnect', text: 'No agent connected', tooltip, command };
    }
    // Connecting an agent proves nothing: only a recorded turn does.
    if (state !== 'working' || latest.length === 0) return undefined;
    return { icon: 'history', text: 'Recording', tooltip: 'Turnback records each turn. Click to see the changes.' };
  }

  /** Setting a command anew makes a click that is on its way fail, so an equal chip is left as it is. */
  private show(item: vscode.StatusBarItem, chip: Chip | undefined): void {
    const state = JSON.stringify({ ...chip, command: undefined });
    if (this.shown.get(item) === state) return;
    this.shown.set(item, state);
    if (!chip) return item.hide();
    item.text = `$(${chip.icon}) ${chip.text}`;
    item.tooltip = chip.tooltip;
    item.command = chip.command ?? 'turnback.showChanges';
    item.backgroundColor = chip.background && new vscode.ThemeColor(`statusBarItem.${chip.background}`);
    item.accessibilityInformation = { label: `Turnback: ${chip.text}`, role: 'button' };
    item.show();
  }

  private flashCheckpointed(): void {
    clearTimeout(this.checkpointedTimer);
    this.checkpointedTimer = setTimeout(() => {
      this.checkpointedTimer = undefined;
      this.render();
    }, CHECKPOINTED_MS);
    this.render();
  }

  private createItem(id: string, name: string, priority: number): vscode.StatusBarItem {
    const item = this.own(vscode.window.createStatusBarItem(id, vscode.StatusBarAlignment.Left, priority));
    item.name = name;
    return item;
  }
}
