import * as vscode from 'vscode';
import { DisposableOwner } from './disposable-owner';
import type { Folders } from './folders/folders';
import type { TurnEvents } from './folders/turn-events';
import { setContext } from './messages';
import { turnTitle } from './text/labels';

interface Chip {
  icon: string;
  text: string;
  tooltip: string;
  command?: string | vscode.Command;
  background?: 'errorBackground' | 'warningBackground';
}

const CHECKPOINTED_MS = 2500;

/** Whether recording works, and Undo while there is one. */
export class StatusBar extends DisposableOwner {
  private readonly recording = this.createItem('recording', 'Turnback Recording', 1);
  private readonly undo = this.createItem('undo', 'Turnback Undo', 0);
  private checkpointedTimer?: NodeJS.Timeout;

  constructor(
    private readonly folders: Folders,
    turns: TurnEvents,
  ) {
    super();
    this.own(folders.onDidChange(() => this.render()));
    this.own(turns.onDidCheckpoint(({ turn }) => turn.state !== 'running' && this.flashCheckpointed()));
    this.own({ dispose: () => clearTimeout(this.checkpointedTimer) });
    this.render();
  }

  private render(): void {
    show(this.recording, this.recordingChip());
    show(this.undo, this.undoChip());
    const histories = this.folders.all.map(({ history }) => history);
    setContext(
      'canUndo',
      histories.some((history) => history.undoable),
    );
    setContext(
      'canRedo',
      histories.some((history) => history.redoable),
    );
    setContext(
      'hasTurns',
      histories.some((history) => history.turns.length > 0),
    );
    setContext(
      'isTurnRunning',
      histories.some((history) => history.running.length > 0),
    );
  }

  private recordingChip(): Chip | undefined {
    const { all } = this.folders;
    for (const folder of all) {
      const note = folder.status.notes.find(({ kind }) => kind === 'recording-failed' || kind === 'recording-off');
      if (!note) continue;
      const command = { command: 'turnback.showNote', title: 'Show why', arguments: [{ row: 'note', folder, note }] };
      const tooltip = `${folder.name}: ${note.message}`;
      if (note.kind === 'recording-off') return { icon: 'circle-slash', text: 'Recording off', tooltip, command };
      return folder.status.recording === 'paused'
        ? { icon: 'debug-pause', text: 'Recording paused', tooltip, command, background: 'warningBackground' }
        : { icon: 'error', text: 'Checkpoint failed', tooltip, command, background: 'errorBackground' };
    }
    const running = all.flatMap(({ history }) => history.running).at(-1);
    if (running) return { icon: 'record', text: `Recording turn ${running.id}`, tooltip: turnTitle(running) };
    if (this.checkpointedTimer) return { icon: 'check', text: 'Checkpointed', tooltip: 'Turnback took a checkpoint' };
    // Connecting an agent proves nothing: only a recorded turn does.
    if (!all.some(({ history }) => history.turns.some((turn) => turn.kind === 'turn'))) return undefined;
    return { icon: 'history', text: 'Recording', tooltip: 'Turnback records each turn. Click to see the changes.' };
  }

  private undoChip(): Chip | undefined {
    const [latest] = this.folders.all
      .flatMap((folder) => (folder.history.undoable ? [{ folder, operation: folder.history.undoable }] : []))
      .sort((a, b) => b.operation.at - a.operation.at);
    if (!latest) return undefined;
    const { operation } = latest;
    return {
      icon: 'discard',
      text: `Undo ${operation.kind}`,
      tooltip: `Undo "${operation.title}"`,
      command: { command: 'turnback.undo', title: 'Undo', arguments: [{ row: 'operation', ...latest }] },
    };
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

function show(item: vscode.StatusBarItem, chip: Chip | undefined): void {
  if (!chip) return item.hide();
  item.text = `$(${chip.icon}) ${chip.text}`;
  item.tooltip = chip.tooltip;
  item.command = chip.command ?? 'turnback.showChanges';
  item.backgroundColor = chip.background && new vscode.ThemeColor(`statusBarItem.${chip.background}`);
  item.accessibilityInformation = { label: `Turnback: ${chip.text}`, role: 'button' };
  item.show();
}
