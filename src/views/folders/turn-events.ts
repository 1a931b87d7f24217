import * as vscode from 'vscode';
import type { Turn } from '../../checkpoints';
import { DisposableOwner } from '../disposable-owner';
import type { FolderContext } from './folder-context';
import type { Folders } from './folders';

export interface TurnEvent {
  folder: FolderContext;
  turn: Turn;
}

/** Fires when a turn starts or ends while this window is open. */
export class TurnEvents extends DisposableOwner {
  private readonly seen = new WeakMap<FolderContext, { lastId: number; running: Set<number> }>();
  private readonly checkpointed = this.own(new vscode.EventEmitter<TurnEvent>());
  readonly onDidCheckpoint = this.checkpointed.event;

  constructor(folders: Folders) {
    super();
    const look = (): void => folders.all.forEach((folder) => folder.isLoaded && this.look(folder));
    this.own(folders.onDidChange(look));
    look();
  }

  private look(folder: FolderContext): void {
    const { turns, running } = folder.history;
    const seen = this.seen.get(folder);
    this.seen.set(folder, { lastId: turns.at(-1)?.id ?? 0, running: new Set(running.map(({ id }) => id)) });
    if (!seen) return;
    const turn = turns.findLast(({ id, state }) => id > seen.lastId || (seen.running.has(id) && state !== 'running'));
    if (turn && !turn.failure) this.checkpointed.fire({ folder, turn });
  }
}
