import * as vscode from 'vscode';
import type { FileChange } from '../app';

/** Rows have a scheme of their own, so that they get a file's icon but not Git's or the linter's decorations. */
const ROW_SCHEME = 'turnback-row';

/** A badge holds two characters. */
export const LARGEST_BADGE = 99;

type RowState = FileChange['status'] | 'reverted' | 'rewound' | 'dim';

export const STATUSES = {
  added: { name: 'Added', badge: 'A', color: 'gitDecoration.addedResourceForeground' },
  modified: { name: 'Modified', badge: 'M', color: 'gitDecoration.modifiedResourceForeground' },
  deleted: { name: 'Deleted', badge: 'D', color: 'gitDecoration.deletedResourceForeground' },
  renamed: { name: 'Renamed', badge: 'R', color: 'gitDecoration.renamedResourceForeground' },
  reverted: { name: 'Reverted', badge: '↩', color: 'list.deemphasizedForeground' },
  rewound: { name: 'Rewound', badge: '↩', color: 'list.deemphasizedForeground' },
  dim: { name: '', badge: undefined, color: 'list.deemphasizedForeground' },
} satisfies Record<RowState, { name: string; badge?: string; color: string }>;

/** A number is a count of changed files. */
export function rowUri(path: string, state?: RowState | number): vscode.Uri {
  return vscode.Uri.from({ scheme: ROW_SCHEME, path: `/${path}`, query: state?.toString() });
}

export function registerDecorations(): vscode.Disposable {
  return vscode.window.registerFileDecorationProvider({
    provideFileDecoration(uri) {
      if (uri.scheme !== ROW_SCHEME) return undefined;
      const files = Number(uri.query);
      if (files > 0) return new vscode.FileDecoration(files <= LARGEST_BADGE ? uri.query : '++');
      if (!Object.hasOwn(STATUSES, uri.query)) return undefined;
      const { badge, color } = STATUSES[uri.query as RowState];
      return new vscode.FileDecoration(badge, undefined, new vscode.ThemeColor(color));
    },
  });
}
