import { setTimeout as sleep } from 'node:timers/promises';
import type * as vscode from 'vscode';
import { DisposableOwner } from '../disposable-owner';
import { firstEntry, firstStep, isSameScope, type FolderScope } from '../review/folder-scope';
import type { Review } from '../review/review';
import { stepNodes, type HistoryNode, type TurnNode } from './history-nodes';

const ATTEMPTS = 20;
const REDRAW_MS = 400;

/** Moves History's selection to the turn or step that Turn Changes shows, since a row left selected would pass for it. */
export class TurnHighlight extends DisposableOwner {
  /** The tree's own `selection` is empty during a redraw, and a new turn brings one. */
  private selected?: HistoryNode;
  private shown?: FolderScope;

  constructor(
    private readonly tree: vscode.TreeView<HistoryNode>,
    review: Review,
    private readonly rows: () => Promise<HistoryNode[]>,
  ) {
    super();
    this.own(tree.onDidChangeSelection(({ selection }) => (this.selected = selection[0] ?? this.selected)));
    this.own(review.onDidChange(() => void this.follow(review.shown)));
  }

  private async follow(shown: FolderScope | undefined): Promise<void> {
    // A row that was clicked during a redraw came with no event.
    this.selected ??= this.tree.selection[0];
    if (!shown || isSameScope(shown, this.shown)) return;
    this.shown = { folder: shown.folder, scope: shown.scope };
    const id = firstEntry(shown)?.id;
    const step = shown.scope.kind === 'turn' ? firstStep(shown)?.number : undefined;
    const isItsTurn = (row: HistoryNode): row is TurnNode =>
      row.row === 'turn' && row.folder === shown.folder && row.turn.id === id;
    const isShown = (row: HistoryNode): boolean =>
      row.row === 'step' ? isItsTurn(row.parent) && row.step.number === step : isItsTurn(row) && step === undefined;
    const { selected } = this;
    if ((selected?.row !== 'turn' && selected?.row !== 'step') || isShown(selected)) return;
    // A redraw can overtake a reveal, and the editor does not say when one is over.
    for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
      const turn = (await this.rows()).find(isItsTurn);
      const row = turn && [turn, ...stepNodes(turn)].find(isShown);
      if (!row || !this.tree.visible || this.selected !== selected || !isSameScope(shown, this.shown)) return;
      // It always fails for a row beyond "Show older".
      await this.tree.reveal(row).then(undefined, () => undefined);
      await sleep(REDRAW_MS);
    }
  }
}
