import * as vscode from 'vscode';
import type { FileChange } from '../checkpoints';

/** Rows have a scheme of their own, so that they get a file's icon but not Git's or the linter's decorations. */
const ROW_SCHEME = 'turnback-row';

type RowState = FileChange['status'] | 'reverted' | 'dim';

export const STATUSES = {
  added: { name: 'Added', badge: 'A', color: 'gitDecoration.addedResourceForeground' },
  modified: { name: 'Modified', badge: 'M', color: 'gitDecoration.modifiedResourceForeground' },
  deleted: { name: 'Deleted', badge: 'D', color: 'gitDecoration.deletedResourceForeground' },
  renamed: { name: 'Renamed', badge: 'R', color: 'gitDecoration.renamedResourceForeground' },
  reverted: { name: 'Reverted', badge: '↩', color: 'list.deemphasizedForeground' },
  dim: { name: '', badge: undefined, color: 'list.deemphasizedForeground' },
} satisfies Record<RowState, { name: string; badge?: string; color: string }>;

export function rowUri(path: string, state?: RowState): vscode.Uri {
  return vscode.Uri.from({ scheme: ROW_SCHEME, path: `/${path}`, query: state });
}

export function registerDecorations(): vscode.Disposable {
  return vscode.window.registerFileDecorationProvider({
    provideFileDecoration(uri) {
      if (uri.scheme !== ROW_SCHEME || !Object.hasOwn(STATUSES, uri.query)) return undefined;
      const { name, badge, color } = STATUSES[uri.query as RowState];
      return new vscode.FileDecoration(badge, name, new vscode.ThemeColor(color));
    },
  });
}
