import * as vscode from 'vscode';
import type { Scope, SpanRef } from '../../app';
import { isAtOrUnder } from '../../system/paths';
import type { Editor } from '../../views/editor';
import { loadChanges } from '../../views/review/folder-scope';
import { TurnbackError } from '../../wording';
import { inWorker } from '../../worker';
import { locationOf, type Source } from '../command-target';
import { pickTurn } from '../pick-turn';
import { withSpinner } from '../progress';

export async function searchHistory({ history }: Editor): Promise<void> {
  const search = await vscode.window.showInputBox({
    title: 'Search History',
    placeHolder: 'Words from prompts, replies, commands or paths, in any order',
    value: history.query.search,
  });
  if (search === undefined) return;
  await vscode.commands.executeCommand('turnback.history.focus');
  await history.setQuery({ search: search.trim() });
}

/** The turns that changed a file, or anything in a folder. */
export async function showFileHistory(editor: Editor, source: Source): Promise<void> {
  const { folder, path } = locationOf(editor, source);

  const events = await withSpinner('Searching the history', inWorker('turnsChanging', { store: folder.address, path }));
  const found = new Map<SpanRef, string>(events.map((event) => [event.turn, event.path]));
  const turns = folder.history.turns.filter(({ id }) => found.has(id));
  if (turns.length === 0) throw new TurnbackError('not-found', `No recorded turn changed ${path || folder.name}.`);
  const turn = await pickTurn({ entries: turns }, `Turns that changed ${path || folder.name}`);
  if (turn === undefined) return;
  const nameThen = found.get(turn) ?? path;
  const matches = (candidate: string | undefined): boolean =>
    candidate !== undefined && isAtOrUnder(candidate, nameThen);
  // A change that went into a commit shows only in the exact scope.
  for (const exact of [false, true]) {
    const scope: Scope = { kind: 'turn', turn, exact };
    const { changes } = await loadChanges({ folder, scope });
    const file = changes.files.find((change) => matches(change.path) || matches(change.from));
    if (!file) continue;
    await editor.review.show({ folder, scope });
    return editor.diffs.openFile({ folder, scope, file });
  }
  throw new TurnbackError('not-found', `Another chat changed ${path} while this turn ran. Choose that chat's turn.`);
}
