import type * as vscode from 'vscode';
import { paced } from '../../checkpoints';
import { fileKey } from '../folders/review-marks';
import { treeItem } from '../tree-item';
import { changesItem } from './changes-items';
import { asTree, type ChangesNode, type FileNode } from './changes-nodes';

export type Layout = 'list' | 'tree';

/** Beyond this, redrawing the whole list is quicker. */
const MOST_SINGLE_REDRAWS = 50;

/** The rows on screen. A redraw closes a hover, can swallow a click and is slow in a long list, so it is kept small. */
export class ChangesRows {
  roots: ChangesNode[] = [];
  files: FileNode[] = [];
  private all: ChangesNode[] = [];
  private outline = '';
  private states: string[] = [];
  /** Made ahead in slices, since the editor asks for all of a list's items in one go. */
  private items = new Map<ChangesNode, vscode.TreeItem>();

  itemOf(node: ChangesNode): vscode.TreeItem {
    return this.items.get(node) ?? treeItem(changesItem(node));
  }

  /** Gives the rows to redraw. One call must end before the next begins. */
  async replace(above: ChangesNode[], files: FileNode[], layout: Layout): Promise<ChangesNode[] | 'all'> {
    const all = [...above, ...files];
    const ids = [...above, ...files.slice(0, 1)].map((node) => changesItem(node).id ?? node.row);
    const outline = JSON.stringify([layout, ids, files.map(({ file }) => file.path)]);
    const states: string[] = [];
    await paced(all, (node) => void states.push(stateOf(node)));
    const changed = this.all.filter((_, index) => states[index] !== this.states[index]);
    if (outline === this.outline && changed.length <= MOST_SINGLE_REDRAWS) {
      this.states = states;
      // The editor knows a row by its object.
      this.all.forEach((node, index) => Object.assign(node, all[index]));
      for (const node of changed) this.items.delete(node);
      return changed;
    }
    const roots = [...above, ...(layout === 'tree' ? asTree(files) : files)];
    const items = new Map<ChangesNode, vscode.TreeItem>();
    await paced(files, (node) => {
      // A mark can change between two slices.
      states[above.length + items.size] = stateOf(node);
      items.set(node, treeItem(changesItem(node)));
    });
    Object.assign(this, { outline, states, all, files, roots, items });
    return 'all';
  }
}

function stateOf(node: ChangesNode): string {
  if (node.row !== 'file') return JSON.stringify({ ...changesItem(node), command: undefined });
  const { folder, file, caution } = node;
  const { from, editedLater, reverted, outside, modes } = file;
  return [fileKey(file), from, editedLater, reverted, outside, modes, caution, folder.marks.isReviewed(file)].join();
}
